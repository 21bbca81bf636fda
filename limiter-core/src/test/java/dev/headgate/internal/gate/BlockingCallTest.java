package dev.headgate.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class BlockingCallTest {
    @Test
    void aTaskThatTimesOutBeforeItBeginsStillEnds() {
        AtomicBoolean ran = new AtomicBoolean();

        CompletableFuture<Boolean> ended = BlockingCall.runInterruptibly(() -> ran.getAndSet(true), Runnable::run);

        assertThat(ended).isCancelled();
        assertThat(ran).isFalse();
    }
}
