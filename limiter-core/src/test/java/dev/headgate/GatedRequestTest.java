package dev.headgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GatedRequestTest {
    private final Limiter limiter =
            Limiter.builder().policy(Policy.named("llm").limit("1/s").build()).build();

    @AfterEach
    void close() {
        limiter.close();
    }

    @Test
    void aRequestThatPassedNoAdapterCannotBeSettled() {
        GatedRequest gated = GatedRequest.through(limiter.gate("llm", "large"));
        assertThatIllegalStateException().isThrownBy(gated::permit).withMessageContaining(GatedRequest.HEADER);
    }

    @Test
    void aRequestThatNobodyHoldsIsForgotten() {
        WeakReference<Gate> gate = gateOfADroppedRequest();
        await().untilAsserted(() -> {
            System.gc();
            assertThat(GatedRequest.through(limiter.gate("llm", "small")).id()).isNotEmpty();
            assertThat(gate.get()).isNull();
        });
    }

    private WeakReference<Gate> gateOfADroppedRequest() {
        Gate gate = limiter.gate("llm", "large");
        assertThat(GatedRequest.through(gate).id()).isNotEmpty();
        return new WeakReference<>(gate);
    }
}
