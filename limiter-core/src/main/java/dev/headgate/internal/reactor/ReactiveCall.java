package dev.headgate.internal.reactor;

import dev.headgate.Limiter;
import dev.headgate.internal.annotation.AnnotatedLimits;
import dev.headgate.internal.annotation.AsyncCall;
import dev.headgate.internal.annotation.CallContext;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.annotation.ResultKind;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * Stands in for the publisher of a limited method. Each subscription pays, then runs the method, and holds its permit
 * until it completes, fails or is cancelled. With no subscription nothing is charged and the method does not run.
 *
 * <p>The permit is closed before the subscriber hears of the end, so that a retry or a next call finds the slot free.
 */
public final class ReactiveCall {
    /** The method itself. */
    public interface Body {
        /** Returns its publisher. The context is this thread's meanwhile. */
        @Nullable
        Object run(CallContext context) throws Throwable;
    }

    private final AnnotatedLimits limits;
    private final @Nullable Object target;
    private final @Nullable Object[] arguments;
    private final @Nullable Limiter ofProxy;
    private final @Nullable CallContext calledIn;

    /** Notes a call, on the thread that makes it. It is to a proxy if it has the limiter of one. */
    public ReactiveCall(
            AnnotatedLimits limits, @Nullable Object target, @Nullable Object[] arguments, @Nullable Limiter ofProxy) {
        this.limits = limits;
        this.target = target;
        this.arguments = arguments.clone();
        this.ofProxy = ofProxy;
        this.calledIn = CallContext.ofThisThread(limits);
    }

    /** As {@link #mono} or {@link #flux}, for code that must load without Reactor. */
    public Object publisher(ResultKind kind, Body body) {
        return kind == ResultKind.MONO ? mono(body, value -> false) : flux(body);
    }

    /**
     * The stand-in for a {@code Mono}.
     *
     * @param streamsOn whether a value is a response that is still to be produced, whose end is then the permit's
     */
    public Mono<Object> mono(Body body, Predicate<Object> streamsOn) {
        return Mono.deferContextual(this::newCall)
                .flatMap(call -> turn(call, scheduler())
                        .then(Mono.defer(() -> Mono.from(run(call, body))))
                        .doOnSuccess(value -> {
                            if (value != null && streamsOn.test(value)) {
                                call.endWithResponse();
                            }
                            call.end();
                        })
                        .doOnError(failure -> call.end())
                        .doFinally(signal -> call.end()));
    }

    /** The stand-in for a {@code Flux}. */
    public Flux<Object> flux(Body body) {
        return Mono.deferContextual(this::newCall)
                .flatMapMany(call -> turn(call, scheduler())
                        .thenMany(Flux.defer(() -> run(call, body)))
                        .doOnTerminate(call::end)
                        .doFinally(signal -> call.end()));
    }

    /** The subscriber's context comes first: a publisher may be kept, and subscribed to for another request. */
    private Mono<AsyncCall> newCall(ContextView subscriber) {
        Mono<CallContext> carried = CarriedContext.in(subscriber);
        return carried != null
                ? carried.map(this::callIn)
                : Mono.just(callIn(calledIn != null ? calledIn : CallContext.ofThisThread(limits)));
    }

    private AsyncCall callIn(@Nullable CallContext around) {
        return new AsyncCall(around, limits, target, arguments, ofProxy);
    }

    /** After a wait the method keeps off the limiter's threads, and may block if its subscriber's thread could. */
    private static Scheduler scheduler() {
        return Schedulers.isInNonBlockingThread() ? Schedulers.parallel() : Schedulers.boundedElastic();
    }

    private static Mono<Void> turn(AsyncCall call, Scheduler afterWait) {
        return Mono.defer(() -> {
            CompletableFuture<?> pending = call.ask();
            return pending == null
                    ? Mono.empty()
                    : Mono.fromFuture(pending, true).publishOn(afterWait).then(turn(call, afterWait));
        });
    }

    private Publisher<Object> run(AsyncCall call, Body body) {
        CallContext context = call.start();
        if (context == null) {
            return Mono.empty();
        }
        Object result;
        try (CallScope.Entry entry = context.enter()) {
            result = body.run(context);
        } catch (Throwable e) {
            return Mono.error(e);
        }
        if (result instanceof Mono<?> one) {
            return Mono.<Object>from(one).contextWrite(CarriedContext.of(context));
        }
        return result instanceof Publisher<?> many
                ? Flux.<Object>from(many).contextWrite(CarriedContext.of(context))
                : Mono.empty();
    }
}
