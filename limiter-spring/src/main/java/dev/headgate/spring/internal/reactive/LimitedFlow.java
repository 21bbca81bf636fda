package dev.headgate.spring.internal.reactive;

import dev.headgate.internal.reactor.ReactiveCall;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowCollector;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Stands in for the Kotlin {@code Flow} of a limited method. Each collection pays, and runs in its collector's context. */
final class LimitedFlow implements Flow<@Nullable Object> {
    /** A flow may emit null, and a publisher may not. */
    private static final Object NULL = new Object();

    private final ReactiveCall call;
    private final ReactiveCall.Body body;

    private LimitedFlow(ReactiveCall call, ReactiveCall.Body body) {
        this.call = call;
        this.body = body;
    }

    /** Its result is an object so that callers load without Kotlin. */
    static Object of(ReactiveCall call, ReactiveCall.Body body) {
        return new LimitedFlow(call, body);
    }

    @Override
    public @Nullable Object collect(FlowCollector<? super @Nullable Object> collector, Continuation<? super Unit> end) {
        CoroutineContext collecting = end.getContext().minusKey(Job.Key);
        Flux<Object> values = call.flux(context -> body.run(context) instanceof Flow<?> flow
                ? ReactorFlowKt.asFlux(withoutNulls(flow), collecting.plus(new ContextElement(context)))
                : null);
        return ReactiveFlowKt.asFlow(values)
                .collect((value, next) -> collector.emit(NULL.equals(value) ? null : value, next), end);
    }

    private static Flow<Object> withoutNulls(Flow<?> flow) {
        return (collector, end) ->
                flow.collect((value, next) -> collector.emit(value == null ? NULL : value, next), end);
    }
}
