package dev.headgate;

import static java.util.Objects.requireNonNull;

import dev.headgate.internal.gate.GateCalls;
import dev.headgate.internal.gate.GateOptions;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls to a rate-limited upstream: each attempt waits for a permit, and one that is turned away is retried.
 *
 * <pre>{@code
 * Gate gate = limiter.gate("llm", model).withCost(Cost.of("tokens", 900));
 * HttpResponse<String> response = gate.send(client, request, BodyHandlers.ofString());
 * }</pre>
 *
 * <p>A call ends as its last attempt did, with that result or that exception, or else with a {@link GateBusyException}.
 * A pause that the upstream asks for holds the key's gates on every node.
 *
 * <p>A gate is an immutable description of a call, and cheap to make. All state is in the limiter.
 */
public final class Gate {
    private final GateCalls calls;
    private final Call call;
    private final GateOptions options;

    Gate(GateCalls calls, Call call, GateOptions options) {
        this.calls = calls;
        this.call = call;
        this.options = options;
    }

    /** This gate, with each attempt charged this cost, as an estimate. See {@link Call#withEstimate}. */
    public Gate withCost(Cost cost) {
        return new Gate(calls, call.withOnlyEstimate(cost), options);
    }

    /** This gate, with each attempt at this priority. See {@link Call#withPriority}. */
    public Gate withPriority(String priority) {
        return new Gate(calls, call.withPriority(priority), options);
    }

    /** This gate, with each attempt taking this tenant's turn. See {@link Call#withTenant}. */
    public Gate withTenant(String tenant) {
        return new Gate(calls, call.withTenant(tenant), options);
    }

    /** This gate, with each attempt waiting this long at most in place of the policies' {@code max-wait}. It may be 0. */
    public Gate withMaxWait(Duration maxWait) {
        if (maxWait.isNegative()) {
            throw new IllegalArgumentException("the longest wait cannot be negative: " + maxWait);
        }
        return new Gate(calls, call, new GateOptions(maxWait, options.retry(), options.rule(), options.idempotent()));
    }

    /** This gate, with these settings in place of the policy's {@code retry}. */
    public Gate withRetry(Retry retry) {
        return new Gate(
                calls,
                call,
                new GateOptions(
                        options.maxWait(), requireNonNull(retry, "retry"), options.rule(), options.idempotent()));
    }

    /**
     * This gate, retrying the failures that a rule accepts in place of those that are {@link Failure#retryable()}. The
     * rule is not asked about an interrupt, a cancellation, an {@link Error} or a {@link GateBusyException}.
     */
    public Gate retryIf(Predicate<Failure> rule) {
        return new Gate(
                calls,
                call,
                new GateOptions(
                        options.maxWait(), options.retry(), requireNonNull(rule, "rule"), options.idempotent()));
    }

    /**
     * This gate, for calls that do no harm if they are carried out twice. Under {@link Retry.Repeat#IDEMPOTENT} a task is
     * repeated after a 503 only through such a gate, since it has no method or headers to go by. It also serves for a
     * {@code POST} that only reads, or whose idempotency key is in its body.
     */
    public Gate asIdempotent() {
        return new Gate(calls, call, options.asIdempotent());
    }

    /**
     * Runs a task on this thread, once for each attempt. When an attempt's time is up, its slots are freed and the thread
     * is interrupted. A result that is not returned is closed, if it is {@link AutoCloseable}.
     *
     * @throws X if the last attempt did
     * @throws TimeoutException if the last attempt ran into its timeout or the deadline
     * @throws GateBusyException if an attempt got no permit
     */
    public <T extends @Nullable Object, X extends Exception> T call(Task<T, X> task)
            throws X, InterruptedException, TimeoutException {
        requireNonNull(task, "task");
        return calls.<T, X>call(call, options, task);
    }

    /**
     * As {@link #call}, without blocking. The task must not block either: it and what is chained to the result may run on
     * one of the limiter's few threads. Cancelling the result ends the call wherever it is. That, or a timeout, cancels
     * the task's stage.
     */
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Function<Attempt, ? extends CompletionStage<T>> task) {
        requireNonNull(task, "task");
        return calls.callAsync(call, options, task);
    }

    /**
     * Sends a request as {@link HttpClient#send} does, and returns the last response whatever its status. The handler
     * sees only that response. A body that is streamed keeps the call's slots until it ends or is closed, or until the
     * deadline cuts it off. The body of a 4xx or 5xx is read first, and cut off at 1 MiB.
     *
     * @throws java.net.http.HttpTimeoutException if the last attempt ran into its timeout or the deadline
     * @throws GateBusyException if an attempt got no permit
     */
    public <T extends @Nullable Object> Response<T> send(
            HttpClient client, HttpRequest request, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        return calls.send(call, options, client, request, handler);
    }

    /** As {@link #send}, without blocking. Cancelling the result ends the call, and aborts a request that is under way. */
    public <T extends @Nullable Object> CompletableFuture<Response<T>> sendAsync(
            HttpClient client, HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return calls.sendAsync(call, options, client, request, handler);
    }

    /** The policies, without the keys, which may be secrets. */
    @Override
    public String toString() {
        return "gate for a " + call;
    }

    /** One try at the upstream. */
    @FunctionalInterface
    public interface Task<T extends @Nullable Object, X extends Exception> {
        /** Calls the upstream once. Turn off any retries of the client's own. */
        T run(Attempt attempt) throws X, InterruptedException;
    }

    /** What a task can learn from the gate, and tell it. Any thread may use it. Later versions may add methods. */
    public interface Attempt {
        /** Which attempt this is, from 1. */
        int number();

        /** This attempt's permit, to {@linkplain Permit#settle settle} what it really cost. The gate closes it. */
        Permit permit();

        /**
         * Reports the upstream's HTTP answer. From 400 up, the attempt has failed even if the task returns. Headers that
         * ask for a pause start one at once.
         */
        void answered(int status, Map<String, List<String>> headers);

        /**
         * As {@link #answered(int, Map)}, with the body of an error, which is where Google's APIs and GitHub ask for a
         * pause. A {@linkplain #retryIf rule} gets it as {@link Failure#body()}.
         */
        default void answered(int status, Map<String, List<String>> headers, String body) {
            answered(status, headers);
        }

        /** Pauses the key on every node, for no longer than {@code max-pause}. It never shortens a pause. */
        void pause(Duration length);

        /**
         * Keeps the slots after the task has returned, as for a stream. Whoever gets the task's result must close the
         * permit. If the task throws or its result is dropped, the gate still does.
         */
        Permit keepOpen();
    }

    /** An attempt that failed, for a {@linkplain #retryIf rule} to judge. Later versions may add methods. */
    public interface Failure {
        /**
         * Whether the gate would retry without a rule: after a 429, a 529, GitHub's secondary limit or a failure to connect,
         * and after a 503 as {@link Retry#repeat()} allows. {@code x-should-retry: false} forbids a retry, and {@code true}
         * makes any other error as retryable as a 503. It is no proof that the upstream did no work.
         */
        boolean retryable();

        /** The upstream's status, if it answered. */
        OptionalInt status();

        /** The body of a 4xx or 5xx that {@link #send} or {@link #sendAsync} got, as UTF-8, or that a task reported; or empty. */
        String body();

        /** What the task threw, or a {@link TimeoutException} if the attempt's time ran out. */
        Optional<Throwable> exception();
    }

    /** A response that came through a gate. Later versions may add methods. */
    public interface Response<T extends @Nullable Object> extends HttpResponse<T> {
        /** The last attempt's permit, to {@linkplain Permit#settle settle} what it really cost. It is closed for you. */
        Permit permit();

        /** How many attempts were made. */
        int attempts();
    }
}
