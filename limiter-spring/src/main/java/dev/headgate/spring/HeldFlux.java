package dev.headgate.spring;

import dev.headgate.internal.gate.BodyHold;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * A reactive body that keeps its attempt's slots until its first subscriber has had all of it, or cancels.
 *
 * <p>{@code WebClient} subscribes a second time to make sure that a body is consumed. That frees nothing.
 */
final class HeldFlux {
    private final Flux<DataBuffer> body;
    private final BodyHold hold;
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private final Sinks.Empty<Void> cutOff = Sinks.empty();

    HeldFlux(Flux<DataBuffer> body, BodyHold hold) {
        this.body = body;
        this.hold = hold;
        hold.onCutOff(why -> stop());
    }

    Flux<DataBuffer> flux() {
        return Flux.defer(() -> {
            Throwable why = hold.cutOff();
            if (why != null) {
                return Flux.error(why);
            }
            return subscribed.compareAndSet(false, true) ? watched() : body;
        });
    }

    /** The cut-off first ends the body, which cancels it upstream, and then takes the place of that end. */
    private Flux<DataBuffer> watched() {
        return body.takeUntilOther(cutOff.asMono())
                .doOnTerminate(hold::release)
                .concatWith(Flux.defer(() -> {
                    Throwable why = hold.cutOff();
                    return why == null ? Flux.empty() : Flux.error(why);
                }))
                .doOnCancel(hold::release)
                .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
    }

    void giveUpIfUnread() {
        if (!subscribed.get()) {
            hold.giveUp();
        }
    }

    /** A connection is freed only through a subscription to its body. */
    private void stop() {
        if (subscribed.compareAndSet(false, true)) {
            body.onErrorComplete().subscribe(DataBufferUtils::release).dispose();
        } else {
            cutOff.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
        }
    }
}
