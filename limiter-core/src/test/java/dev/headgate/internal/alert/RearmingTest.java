package dev.headgate.internal.alert;

import static dev.headgate.Nodes.granted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;

class RearmingTest {
    private static final String RULES =
            "policies: { api: { limit: { allow: 10/month, warn-at: 80% }, plans: { pro: 50/month } } }";
    private static final Call ANN = Call.to("api", "ann");

    private final HeardAlerts alerts = new HeardAlerts();

    @OnBothStores
    void anotherQuotaIsWarnedOfAtOnce(Nodes nodes) {
        Limiter limiter = nodes.start(nodes.builder(RULES).listener(alerts));
        granted(limiter, ANN, 8);
        alerts.await("warning 8 of 10");
        granted(limiter, ANN, 5);
        alerts.await("warning 8 of 10", "exhausted 10 of 10");

        granted(limiter, ANN.withPlan("pro"), 35);

        alerts.await("warning 8 of 10", "exhausted 10 of 10", "warning 40 of 50");
    }

    @OnManualClock
    void aResetOrAGrantLetsAnAlertComeAgainAMinuteAfterTheLast(Nodes nodes) {
        Limiter limiter = nodes.start(nodes.builder(RULES).listener(alerts));
        Call pro = ANN.withPlan("pro");
        granted(limiter, pro, 40);

        limiter.reset(ANN);
        nodes.time.advance(ofSeconds(59));
        granted(limiter, pro, 41);
        nodes.time.advance(ofSeconds(1));
        granted(limiter, pro, 1);
        nodes.time.advance(ofDays(1));
        granted(limiter, pro, 1);
        limiter.grant(pro.withCost(Cost.of("requests", 2)));
        granted(limiter, pro, 3);

        alerts.await("warning 40 of 50", "warning 42 of 50", "warning 42 of 50");
    }
}
