package dev.headgate.internal.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.headgate.internal.concurrent.Futures;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Reads the body of a 4xx or 5xx into memory, to be handed to the application's handler later or never. */
final class ErrorBody<T extends @Nullable Object> implements BodySubscriber<T> {
    static final int MAX_BYTES = 1 << 20;

    private final ResponseInfo info;
    private final GateAttempt attempt;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    /** Completes with no value: the client's response has no body until it is replayed. */
    private final CompletableFuture<T> read = new CompletableFuture<>();

    private volatile Flow.@Nullable Subscription subscription;

    ErrorBody(ResponseInfo info, GateAttempt attempt) {
        this.info = info;
        this.attempt = attempt;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        this.subscription = subscription;
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        for (ByteBuffer buffer : buffers) {
            byte[] part = new byte[Math.min(buffer.remaining(), MAX_BYTES - bytes.size())];
            buffer.get(part);
            bytes.writeBytes(part);
            if (buffer.hasRemaining()) {
                attempt.settings.context.warnings.errorCutOff(attempt.settings.policy, info.statusCode());
                onComplete();
                requireNonNull(subscription).cancel();
                return;
            }
        }
    }

    @Override
    public void onError(Throwable failure) {
        read.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
        attempt.errorBody(bytes.toString(UTF_8));
        read.complete(null);
    }

    @Override
    public CompletionStage<T> getBody() {
        return read;
    }

    CompletableFuture<T> replay(BodyHandler<T> handler) {
        BodySubscriber<T> subscriber = handler.apply(info);
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Boolean> wanted = new CompletableFuture<>();
        subscriber.onSubscribe(new Flow.Subscription() {
            @Override
            public void request(long n) {
                wanted.complete(true);
            }

            @Override
            public void cancel() {
                over.set(true);
            }
        });
        // Not from within onSubscribe, where some of the JDK's subscribers are not ready for data.
        Futures.onSuccess(wanted, now -> {
            if (!over.get() && bytes.size() > 0) {
                subscriber.onNext(List.of(ByteBuffer.wrap(bytes.toByteArray())));
            }
            if (!over.get()) {
                subscriber.onComplete();
            }
        });
        return subscriber.getBody().toCompletableFuture();
    }
}
