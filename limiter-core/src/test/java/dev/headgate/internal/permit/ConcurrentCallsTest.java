package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.atOnce;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static dev.headgate.Nodes.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.Permit;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class ConcurrentCallsTest {
    private static final String RULES = """
            policies:
              chat:
                limits: { streams: { allow: 2 concurrent, expires-after: 1h }, calls: 1000/month }
                plans: { pro: { streams: 3 concurrent }, single: { streams: 1 concurrent } }
            """;
    private static final String BRIEF = "policies: { chat: { limit: { allow: 1 concurrent, expires-after: 2s } } }";
    private static final Call ANN = Call.to("chat", "ann");

    @OnBothStores
    void aSlotIsHeldUntilItsPermitEnds(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Permit other = limiter.tryAcquire(ANN);
        for (Consumer<Permit> end : List.<Consumer<Permit>>of(Permit::close, Permit::refund, p -> p.finish(200))) {
            Permit permit = limiter.tryAcquire(ANN);
            assertThat(permit.granted()).isTrue();
            permit.settle(Cost.of("requests", 0));
            assertThat(granted(limiter, ANN, 1)).isZero();
            end.accept(permit);
            permit.close();
            assertUsed(limiter, ANN, 1, 1);
        }
        other.close();
        assertUsed(limiter, ANN, 0, 1);
    }

    @OnBothStores
    void aCallTakesOneSlotWhateverItCostsAndARefusalTakesNone(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        try (Permit permit = limiter.tryAcquire(ANN.withCost(Cost.of("requests", 1000)))) {
            assertThat(permit.granted()).isTrue();
            assertThat(limiter.tryAcquire(ANN).granted()).isFalse();
            assertUsed(limiter, ANN, 1, 1000);
        }
    }

    @OnBothStores
    void callsOneAfterAnotherNeedOnlyOneSlot(Nodes nodes) {
        assertThat(granted(nodes.start(RULES), ANN.withPlan("single"), 500)).isEqualTo(500);
    }

    @OnBothStores
    void aChangeOfPlanKeepsTheSlotsThatAreHeld(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        List<Permit> held =
                List.of(limiter.tryAcquire(ANN), limiter.tryAcquire(ANN), limiter.tryAcquire(ANN.withPlan("pro")));
        assertThat(held).allMatch(Permit::granted);
        assertThat(granted(limiter, ANN.withPlan("pro"), 1)).isZero();
        held.forEach(Permit::close);
        assertUsed(limiter, ANN, 0, 3);
    }

    @OnRedis
    void twoNodesShareTheSlots(Nodes nodes) throws Exception {
        List<Limiter> limiters = List.of(nodes.start(RULES), nodes.start(RULES));
        List<Permit> permits = atOnce(16, i -> limiters.get(i % 2).tryAcquire(ANN));
        assertThat(permits).filteredOn(Permit::granted).hasSize(2);
        permits.forEach(Permit::close);
        limiters.forEach(
                limiter -> soon(() -> assertThat(granted(limiter, ANN, 1)).isOne()));
    }

    @OnRedis
    void aNodeThatClosesFreesItsSlots(Nodes nodes) {
        Limiter leaving = nodes.start(RULES);
        try (Permit permit = leaving.tryAcquire(ANN)) {
            assertThat(permit.granted()).isTrue();
            leaving.close();
            assertUsed(nodes.start(RULES), ANN, 0, 1);
        }
    }

    @OnManualClock
    void aLongCallKeepsItsSlot(Nodes nodes) {
        Limiter limiter = nodes.start(BRIEF);
        Permit permit = limiter.tryAcquire(ANN);
        nodes.time.advance(Duration.ofMinutes(10));
        assertThat(granted(limiter, ANN, 1)).isZero();
        permit.close();
        nodes.time.advance(Duration.ofSeconds(1));
        assertThat(granted(limiter, ANN, 1)).isOne();
    }

    @OnManualClock
    void aPermitThatIsDroppedLosesItsSlotOnceItIsCollected(Nodes nodes) {
        Limiter limiter = nodes.start(BRIEF);
        try (LogCapture log = new LogCapture()) {
            assertThat(limiter.tryAcquire(ANN).granted()).isTrue();
            soon(() -> {
                System.gc();
                nodes.time.advance(Duration.ofSeconds(1));
                assertThat(used(limiter, ANN)).containsEntry("chat", 0L);
            });
            assertThat(log.lines()).anyMatch(line -> line.contains("A permit for chat was never closed"));
        }
    }

    /** Redis keeps its own time, so this one takes seconds. The node dies by losing its right to connect. */
    @OnRedis
    void aLivingNodeRenewsItsSlotAndADeadNodesSlotExpires(Nodes nodes) {
        nodes.redis.cli("acl", "setuser", "doomed", "on", ">password", "~*", "&*", "+@all");
        Limiter doomed =
                nodes.start(nodes.builder(BRIEF).redisUrl(nodes.redis.url().replace("//", "//doomed:password@")));
        Limiter survivor = nodes.start(BRIEF);
        try (Permit permit = doomed.tryAcquire(ANN)) {
            assertThat(permit.granted()).isTrue();
            await().during(Duration.ofMillis(2500))
                    .until(() -> used(survivor, ANN).get("chat") == 1);
            assertThat(granted(survivor, ANN, 1)).isZero();
            nodes.redis.cli("acl", "deluser", "doomed");
            soon(() -> assertThat(granted(survivor, ANN, 1)).isOne());
        }
    }
}
