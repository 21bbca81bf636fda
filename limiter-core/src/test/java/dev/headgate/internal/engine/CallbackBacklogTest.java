package dev.headgate.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Gate;
import dev.headgate.GateBusyException;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.internal.concurrent.CallbackPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CallbackBacklogTest {
    @Test
    void whileTheThreadsAreStuckNewCallsAreRefusedUnchargedAndNoneIsLost() throws Exception {
        CompletableFuture<Boolean> unstuck = new CompletableFuture<>();
        CountDownLatch stuck = new CountDownLatch(CallbackPool.THREADS);
        Set<String> threads = ConcurrentHashMap.newKeySet();
        try (Limiter limiter = Limiter.builder()
                .policy(Policy.named("upstream")
                        .limit("1000000/24h sliding-log")
                        .build())
                .policy(Policy.named("one").limit("1 concurrent").build())
                .build()) {
            Gate gate = limiter.gate("upstream", "model");
            List<CompletableFuture<Boolean>> calls = new ArrayList<>();
            int admitted = CallbackPool.THREADS + CallbackPool.MAX_BACKLOG;
            try {
                for (int i = 0; i < admitted + 100; i++) {
                    calls.add(gate.callAsync(attempt -> {
                        threads.add(Thread.currentThread().getName());
                        stuck.countDown();
                        return CompletableFuture.completedFuture(unstuck.join());
                    }));
                    if (calls.size() == CallbackPool.THREADS) {
                        stuck.await();
                    }
                }
                assertThat(calls.subList(admitted, calls.size()))
                        .allSatisfy(call -> assertThat(call)
                                .failsWithin(Duration.ZERO)
                                .withThrowableThat()
                                .withCauseInstanceOf(GateBusyException.class));
                assertThat(limiter.usage("upstream", "model").get(0).used()).isEqualTo(admitted);

                Call call = Call.to("one", "k");
                try (Permit atOnce = limiter.acquireAsync(call).getNow(null)) {
                    assertThat(atOnce.granted()).isTrue();
                    assertThat(limiter.acquireAsync(call, Duration.ofMinutes(1)))
                            .isCompletedWithValueMatching(permit -> !permit.granted());
                }
                assertThat(limiter.usage("one", "k").get(0).used()).isZero();
                assertThat(gate.<String, RuntimeException>call(attempt -> "blocking"))
                        .isEqualTo("blocking");
            } finally {
                unstuck.complete(true);
            }
            assertThat(calls.subList(0, admitted)).allMatch(CompletableFuture::join);
            assertThat(threads).containsExactly("headgate-callbacks");
            assertThat(gate.callAsync(attempt -> unstuck).join()).isTrue();
        }
    }
}
