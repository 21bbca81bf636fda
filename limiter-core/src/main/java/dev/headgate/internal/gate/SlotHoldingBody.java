package dev.headgate.internal.gate;

import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import java.io.IOException;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an attempt's slots until the body of its response has ended, has been closed, or has passed the deadline.
 *
 * <p>It stands between the client and the application's subscriber, so it works for any kind of body: closing a stream
 * cancels the subscription. The subscriber gets one last signal, and never during another.
 */
final class SlotHoldingBody<T extends @Nullable Object> implements BodySubscriber<T> {
    private final BodySubscriber<T> subscriber;
    private final Executor executor;
    private final Permit permit;
    private final CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();

    private int signalling;
    private @Nullable Runnable lastSignal;

    private SlotHoldingBody(BodySubscriber<T> subscriber, Executor executor, Permit permit) {
        this.subscriber = subscriber;
        this.executor = executor;
        this.permit = permit;
    }

    static <T extends @Nullable Object> SlotHoldingBody<T> of(BodySubscriber<T> subscriber, GateAttempt attempt) {
        GateContext context = attempt.settings.context;
        SlotHoldingBody<T> body = new SlotHoldingBody<>(subscriber, context.executor(), attempt.keepOpen());
        attempt.onAbort(() -> body.cutOff(new IOException("the attempt was given up")));
        long left = attempt.settings.untilDeadline();
        if (left != GateCallSettings.FOREVER) {
            Ticker.Scheduled deadline = context.ticker()
                    .schedule(left, () -> body.cutOff(new HttpTimeoutException("the call's deadline passed")));
            Futures.onSuccess(body.released, now -> deadline.cancel());
        }
        return body;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        signal(() -> subscriber.onSubscribe(new Flow.Subscription() {
            @Override
            public void request(long n) {
                subscription.request(n);
            }

            @Override
            public void cancel() {
                subscription.cancel();
                release();
            }
        }));
        subscribed.complete(subscription);
    }

    private void cutOff(IOException why) {
        if (release()) {
            Futures.onSuccess(
                    subscribed,
                    subscription -> executor.execute(() -> {
                        onError(why);
                        subscription.cancel();
                    }));
        }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        signal(() -> subscriber.onNext(buffers));
    }

    @Override
    public void onError(Throwable failure) {
        end(() -> subscriber.onError(failure));
    }

    @Override
    public void onComplete() {
        end(subscriber::onComplete);
    }

    @Override
    public CompletionStage<T> getBody() {
        return subscriber.getBody();
    }

    private void signal(Runnable signal) {
        synchronized (this) {
            if (lastSignal != null) {
                return;
            }
            signalling++;
        }
        try {
            signal.run();
        } finally {
            Runnable postponed;
            synchronized (this) {
                postponed = --signalling == 0 ? lastSignal : null;
            }
            if (postponed != null) {
                postponed.run();
            }
        }
    }

    private void end(Runnable signal) {
        release();
        synchronized (this) {
            if (lastSignal != null) {
                return;
            }
            lastSignal = signal;
            if (signalling > 0) {
                return;
            }
        }
        signal.run();
    }

    /** True the first time. */
    private boolean release() {
        permit.close();
        return released.complete(true);
    }
}
