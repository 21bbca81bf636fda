package dev.headgate.internal.annotation;

import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request and the limited methods that some work is inside, in a form that can go with it to any thread. */
public final class CallContext {
    private final CallFrame frame;

    CallContext(CallFrame frame) {
        this.frame = frame;
    }

    /** The context of a request that no one thread serves. The scope's caller and listener must be safe to share. */
    public static CallContext of(CallScope scope) {
        return new CallContext(CallFrame.of(scope));
    }

    /**
     * What this thread is inside, or null if that is nothing.
     *
     * @param next the limits that will be applied in it, if they are known
     */
    public static @Nullable CallContext ofThisThread(@Nullable AnnotatedLimits next) {
        CallFrame top = CallFrame.top();
        if (top == null) {
            return null;
        }
        CallScope scope = top.scope();
        if (scope != null && scope.isServedHere()) {
            Console console = Console.of(scope.limiter());
            scope.prepareForOtherThreads(Stream.ofNullable(next)
                    .flatMap(limits -> limits.policies(scope.limiter()).stream())
                    .flatMap(policy -> console.reads(policy).stream()));
        }
        return new CallContext(top);
    }

    /** Puts this thread inside the context until the entry is closed. */
    public CallScope.Entry enter() {
        CallFrame before = CallFrame.swapTop(frame);
        return () -> CallFrame.swapTop(before);
    }

    /** What {@link Permit#current()} is inside the context. */
    public Permit permit() {
        return frame.payer();
    }

    CallFrame frame() {
        return frame;
    }
}
