package dev.headgate.internal.reactor;

import dev.headgate.Permit;
import dev.headgate.internal.annotation.CallContext;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** The entry in a Reactor context that says which request and limited methods a subscription is inside. */
public final class CarriedContext {
    private final Mono<CallContext> context;

    private CarriedContext(Mono<CallContext> context) {
        this.context = context;
    }

    /** Entries for a context that is worked out only if a limited method needs it. */
    public static ContextView of(Mono<CallContext> context) {
        return Context.of(CarriedContext.class, new CarriedContext(context));
    }

    /** Entries for a context, with its permit where the application looks for it. */
    public static ContextView of(CallContext context) {
        return Context.of(CarriedContext.class, new CarriedContext(Mono.just(context)), Permit.class, context.permit());
    }

    static @Nullable Mono<CallContext> in(ContextView entries) {
        return entries.hasKey(CarriedContext.class) ? entries.get(CarriedContext.class).context : null;
    }
}
