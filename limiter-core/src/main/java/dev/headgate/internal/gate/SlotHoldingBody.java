package dev.headgate.internal.gate;

import dev.headgate.internal.concurrent.Futures;
import java.io.IOException;
import java.net.http.HttpResponse.BodySubscriber;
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
    private final BodyHold hold;
    private final CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();

    private int signalling;
    private @Nullable Runnable lastSignal;

    private SlotHoldingBody(BodySubscriber<T> subscriber, BodyHold hold) {
        this.subscriber = subscriber;
        this.hold = hold;
    }

    static <T extends @Nullable Object> SlotHoldingBody<T> of(BodySubscriber<T> subscriber, GateAttempt attempt) {
        SlotHoldingBody<T> body = new SlotHoldingBody<>(subscriber, BodyHold.of(attempt));
        Executor executor = attempt.settings.context.executor();
        body.hold.onCutOff(why -> body.cutOff(why, executor));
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
                hold.release();
            }
        }));
        subscribed.complete(subscription);
    }

    private void cutOff(IOException why, Executor executor) {
        Futures.onSuccess(
                subscribed,
                subscription -> executor.execute(() -> {
                    onError(why);
                    subscription.cancel();
                }));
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
        hold.release();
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
}
