package dev.headgate.spring;

import static dev.headgate.internal.gate.AdaptedAttempt.MAX_ERROR_BYTES;

import java.io.ByteArrayOutputStream;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;

/**
 * Reads the start of an error's reactive body for the gate, and can still give the caller all of it.
 *
 * <p>A body allows one subscription, so this one stays for the rest, and asks for a part only when the caller has taken
 * the last. Parts are copied, so no pooled buffer is left with a response that is dropped.
 */
final class ErrorFlux extends BaseSubscriber<DataBuffer> {
    private static final Sinks.EmitFailureHandler ONCE = Sinks.EmitFailureHandler.FAIL_FAST;

    private final MonoSink<ErrorFlux> read;
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private final Sinks.Many<byte[]> rest = Sinks.many().unicast().onBackpressureBuffer();

    private ErrorFlux(MonoSink<ErrorFlux> read) {
        this.read = read;
    }

    static Mono<ErrorFlux> readStartOf(Flux<DataBuffer> body) {
        return Mono.create(read -> {
            ErrorFlux error = new ErrorFlux(read);
            body.doOnDiscard(DataBuffer.class, DataBufferUtils::release).subscribe(error);
            read.onCancel(error);
        });
    }

    byte[] start() {
        return start.toByteArray();
    }

    boolean hasMore() {
        return start.size() > MAX_ERROR_BYTES;
    }

    Flux<DataBuffer> whole() {
        Flux<byte[]> parts = start.size() == 0 ? Flux.empty() : Flux.just(start());
        if (hasMore()) {
            parts = parts.concatWith(rest.asFlux())
                    .doOnNext(taken -> request(1))
                    .doOnCancel(this::cancel);
        }
        return parts.map(DefaultDataBufferFactory.sharedInstance::wrap);
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(DataBuffer buffer) {
        byte[] part = new byte[buffer.readableByteCount()];
        buffer.read(part);
        DataBufferUtils.release(buffer);
        if (hasMore()) {
            rest.emitNext(part, ONCE);
            return;
        }
        start.writeBytes(part);
        if (hasMore()) {
            read.success(this);
        } else {
            request(1);
        }
    }

    @Override
    protected void hookOnComplete() {
        if (hasMore()) {
            rest.emitComplete(ONCE);
        } else {
            read.success(this);
        }
    }

    @Override
    protected void hookOnError(Throwable failure) {
        if (hasMore()) {
            rest.emitError(failure, ONCE);
        } else {
            read.error(failure);
        }
    }
}
