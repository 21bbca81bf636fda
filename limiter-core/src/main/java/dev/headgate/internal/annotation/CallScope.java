package dev.headgate.internal.annotation;

import dev.headgate.Caller;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimitExceededException;
import dev.headgate.internal.model.Login;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.permit.DecidedPermit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the filter tells woven methods about the request that their thread is serving.
 *
 * <p>The filter makes one scope for each request, also where no policy matched, keeps it with the request, and enters
 * it around every dispatch:
 *
 * <pre>{@code
 * CallScope scope = new CallScope(limiter, caller, permit -> addHeaders(permit));
 * matched.forEach(policy -> scope.paid(policy.name()));
 * scope.paid(servletLimits);
 * scope.paidWith(requestPermit);
 * try (CallScope.Entry entry = scope.enter()) {
 *     chain.doFilter(request, response);
 * }
 * }</pre>
 *
 * <p>An interceptor calls {@link #beginCall} and {@link #endCall} around a limited method, in a request or not.
 *
 * <p>A reactive method takes the scope to other threads. Under a {@link ThreadBoundCaller} those read a copy of the
 * request, and the listener hears of their permits only when the request is next dispatched.
 */
public final class CallScope {
    private static final int MAX_UNREPORTED = 1_000;

    private final Limiter limiter;
    private final Caller caller;
    private final Consumer<Permit> listener;
    private final List<String> paidPolicies = new ArrayList<>();
    private final List<AnnotatedLimits> paidHandlers = new ArrayList<>();
    private Predicate<Policy> exempt = policy -> false;
    private volatile Predicate<Policy> replaced = policy -> false;
    private volatile Consumer<Permit> keeper = Permit::close;
    private volatile Permit permit = Permit.unlimited();
    private volatile @Nullable Thread serving;
    private volatile @Nullable Caller copy;
    private List<Source> copied = List.of();
    private volatile List<Permit> unreported = List.of();

    /** A stay of one thread in a scope. Close it on that thread. */
    public interface Entry extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * Makes the scope of one request.
     *
     * @param listener is given each woven method's permit, granted or refused, on the method's thread and before it
     *     runs. It does not close the permit. A refusal is then thrown as a {@link RateLimitExceededException}.
     */
    public CallScope(Limiter limiter, Caller caller, Consumer<Permit> listener) {
        this.limiter = limiter;
        this.caller = caller;
        this.listener = listener;
    }

    /**
     * Records that a policy which matched the request has been charged. That pays for the first woven call that names
     * the policy, unless that call sets its own cost or is keyed by an argument. Later calls pay for themselves.
     */
    public synchronized void paid(String policy) {
        paidPolicies.add(policy);
    }

    /**
     * Records that the filter has dealt with a handler's annotations. If the handler is also woven, they are not charged
     * again in this request, however often it is dispatched.
     */
    public synchronized void paid(AnnotatedLimits handler) {
        paidHandlers.add(handler);
    }

    /** Sets the request's permit, which is {@link Permit#current()} wherever no method has one of its own. */
    public void paidWith(Permit permit) {
        this.permit = permit;
    }

    /** Sets the policies that woven methods leave out in this request: all of them, if the request is exempt. */
    public synchronized void exempt(Predicate<Policy> policies) {
        exempt = policies;
    }

    /** Sets the policies of which only the blocks apply in this request. */
    public void replaced(Predicate<Policy> policies) {
        replaced = policies;
    }

    /** Sets who takes over the permits that {@linkplain #endCallWithResponse() end with the response}. */
    public void keepWith(Consumer<Permit> keeper) {
        this.keeper = keeper;
    }

    /** Makes this the scope of the current thread until the entry is closed. Entries nest. */
    public Entry enter() {
        if (!unreported.isEmpty()) {
            takeUnreported().forEach(listener);
        }
        Thread before = serving;
        serving = Thread.currentThread();
        CallFrame frame = CallFrame.enter(this);
        return () -> {
            frame.leave();
            serving = before;
        };
    }

    private synchronized List<Permit> takeUnreported() {
        List<Permit> taken = unreported;
        unreported = List.of();
        return taken;
    }

    /**
     * Charges a method that is about to run, to the request's limiter or else to {@link Limiter#current()}, and
     * blocks while it waits for its turn. If this returns, {@link #endCall} must follow on the same thread.
     *
     * @param target the object whose method it is, or null if the method is static
     * @throws RateLimitExceededException if the call is refused
     */
    public static void beginCall(AnnotatedLimits limits, @Nullable Object target, @Nullable Object[] arguments) {
        CallFrame.begin(limits, target, arguments, null);
    }

    /**
     * As {@link #beginCall}, for a proxy, which has a limiter of its own for calls outside a request. If the method is
     * also woven, the call is charged here alone.
     */
    public static void beginProxiedCall(
            AnnotatedLimits limits, @Nullable Object target, @Nullable Object[] arguments, Limiter limiter) {
        CallFrame.begin(limits, target, arguments, limiter);
    }

    /**
     * As {@link #endCall}, for a request's handler, whose response may stream on after it has returned. The permit ends
     * with the response, or now if there is none.
     */
    public static void endCallWithResponse() {
        CallFrame.endWithResponse();
    }

    /** Ends the latest call that began on this thread, and returns its permit for the interceptor to close. */
    public static Permit endCall() {
        return CallFrame.end();
    }

    /** The permit of the request that this thread is serving, or null if it serves none. */
    public static @Nullable Permit requestPermit() {
        CallScope scope = CallFrame.currentScope();
        return scope == null ? null : scope.permit;
    }

    /** Gives back what a method's policies refund for its request's status, and leaves its slots to the method. */
    public static void refundFor(Permit permit, int status) {
        DecidedPermit.of(permit).refundFor(status);
    }

    /** Has a request's status reset nothing, unless a password is known to have been right. */
    public static void doubtLogin(Permit permit) {
        DecidedPermit.of(permit).noteLogin(Login.DOUBTFUL);
    }

    /** Tells the permits of this thread's request and methods, if it has any, whether a password was right. */
    public static void noteLogin(boolean succeeded) {
        CallFrame.noteLogin(succeeded ? Login.SUCCEEDED : Login.FAILED);
    }

    /** Does the work of {@link Permit#current()}. */
    public static Permit currentPermit() {
        return CallFrame.currentPermit();
    }

    Permit permit() {
        return permit;
    }

    Limiter limiter() {
        return limiter;
    }

    Caller caller() {
        Caller taken = copy;
        return taken == null || isServedHere() ? caller : taken;
    }

    /** Whether this thread is one that a container has given to the request, and so may block. */
    boolean isServedHere() {
        return Thread.currentThread().equals(serving);
    }

    private boolean isInReach() {
        return isServedHere() || !(caller instanceof ThreadBoundCaller);
    }

    /** Copies the request as it now is, if it cannot be read by the threads to which the scope is about to go. */
    void prepareForOtherThreads(Stream<Source> wanted) {
        if (isServedHere() && caller instanceof ThreadBoundCaller bound) {
            copied = Stream.concat(copied.stream(), wanted).distinct().toList();
            copy = bound.copy(copied);
        }
    }

    /** Has a permit end with the response, and says whether it will. If not, it is left as it is. */
    boolean keep(Permit permit) {
        if (isInReach()) {
            keeper.accept(permit);
        }
        return isInReach();
    }

    void report(Permit permit) {
        if (isInReach()) {
            listener.accept(permit);
        } else {
            reportLater(permit);
        }
    }

    private synchronized void reportLater(Permit permit) {
        if (unreported.size() < MAX_UNREPORTED) {
            unreported = Stream.concat(unreported.stream(), Stream.of(permit)).toList();
        }
    }

    synchronized boolean heedsOnlyBlocksOf(Policy policy) {
        return replaced.test(policy) && !exempt.test(policy);
    }

    /** Whether the request has settled this limit of a woven method. A payment that covers one call is used up. */
    synchronized boolean covers(BoundLimit limit, LimitedMethod method) {
        if (exempt.test(limit.policy())) {
            return true;
        }
        if (limit.isKeyedByArgument()) {
            return false;
        }
        DeclaredLimit declared = limit.declared();
        boolean paid = declared.cost() == null && paidPolicies.remove(declared.name());
        for (AnnotatedLimits handler : paidHandlers) {
            paid |= handler.method().handsRequestTo(method) && handler.declares(declared);
        }
        return paid;
    }
}
