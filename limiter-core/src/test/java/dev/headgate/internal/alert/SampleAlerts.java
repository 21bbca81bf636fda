package dev.headgate.internal.alert;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Alert;
import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.internal.model.Identity;
import java.math.BigDecimal;
import java.time.Instant;

/** Warnings that a caller on the plan "pro" has spent 1,200.50 of 1,500 dollars a month. */
final class SampleAlerts {
    private static final Instant TIME = Instant.parse("2027-01-20T09:30:00Z");
    private static final Usage USAGE = usage();

    private SampleAlerts() {}

    static Alert about(String principal) {
        return about(Identity.of(0, principal, true));
    }

    static Alert about(Identity who) {
        return API.alert(Alert.Kind.WARNING, who, USAGE, TIME);
    }

    private static Usage usage() {
        Policy chat = Policy.named("chat")
                .limit("budget", "10 usd/month")
                .plan(Plan.named("pro").withLimit("budget", "1500 usd/month"))
                .build();
        try (Limiter limiter = Limiter.builder()
                .policy(chat)
                .timeSource(new ManualTimeSource(TIME))
                .build()) {
            Call call = Call.to("chat", "a").withPlan("pro").withCost(Cost.of("usd", new BigDecimal("1200.5")));
            return limiter.tryAcquire(call).limits().get(0);
        }
    }
}
