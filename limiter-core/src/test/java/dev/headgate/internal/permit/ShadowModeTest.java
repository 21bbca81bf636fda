package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headgate.Alert;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Permit;
import dev.headgate.Usage;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

class ShadowModeTest {
    private static final String RULES = """
            policies:
              live: { limit: 5/month }
              trial:
                mode: shadow
                cost: { tokens: header:x-cost }
                refund-on: 5xx
                limits: { calls: 2/month, tokens: 100 tokens/month, streams: 1 concurrent }
            """;
    private static final Call TRIAL = Call.to("trial", "ann");
    private static final Call BOTH = Call.to("live", "ann").and(TRIAL);

    @OnBothStores
    void itCountsAsIfEnforcedAndReportsButNeverRefuses(Nodes nodes) {
        List<Alert> alerts = new CopyOnWriteArrayList<>();
        Limiter limiter = nodes.start(nodes.builder(RULES).listener(new LimiterListener() {
            @Override
            public void onAlert(Alert alert) {
                alerts.add(alert);
            }
        }));
        for (int call = 1; call <= 4; call++) {
            try (Permit permit = limiter.tryAcquire(BOTH)) {
                assertThat(permit.granted()).isTrue();
                assertThat(permit.limits()).extracting(Usage::name).containsExactly("live");
            }
            assertUsed(limiter, BOTH, call, Math.min(call, 2), 0, 0);
        }
        soon(() -> assertThat(alerts)
                .extracting(Alert::kind, alert -> alert.usage().name())
                .containsExactly(tuple(Alert.Kind.SHADOW_REFUSAL, "trial.calls")));
    }

    @OnBothStores
    void aCallThatIsRefusedElsewhereIsNotCounted(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        limiter.record("live", "ann", Cost.of("requests", 5));
        assertThat(granted(limiter, BOTH, 1)).isZero();
        assertUsed(limiter, TRIAL, 0, 0, 0);
    }

    @OnBothStores
    void itFollowsSettlementsAndStatuses(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call call = TRIAL.withCost(Cost.of("tokens", 60));
        limiter.tryAcquire(call).refund();
        assertUsed(limiter, TRIAL, 0, 0, 0);
        Permit permit = limiter.tryAcquire(call);
        assertUsed(limiter, TRIAL, 1, 60, 1);
        permit.settle(Cost.of("tokens", 7));
        permit.finish(500);
        assertUsed(limiter, TRIAL, 0, 7, 0);
    }

    @OnBothStores
    void aBadCostDoesNotFailTheCall(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call bad = Call.to("trial", caller("principal", "ann", "header:x-cost", "-1"));
        assertThat(granted(limiter, Call.to("live", "ann").and(bad), 1)).isOne();
        assertUsed(limiter, BOTH, 1, 0, 0, 0);
    }
}
