package dev.headgate.internal.policy;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.JoinedKey;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

class RuleWarningsTest {
    private final LogCapture log = new LogCapture();

    @AfterEach
    void close() {
        log.close();
    }

    @OnManualClock
    void sourcesThatTheFirstHundredCallsLackAreLoggedOnce(Nodes nodes) {
        Limiter limiter = nodes.start("""
                policies:
                  api:
                    key: attribute:org | header:x-org
                    cost: { tokens: attribute:estimat | attribute:default }
                    plan: attribute:tier
                    limit: 1000000 tokens/day
                """);
        Call request = Call.to("api", caller("ip", "192.0.2.1", "attribute:default", 1));
        granted(limiter, Call.to("api", "from code"), 200);
        granted(limiter, Call.to("api", caller("ip", "192.0.2.1", "attribute:default", 1, "attribute:tier", "pro")), 1);
        granted(limiter, request, 98);
        assertThat(log.lines()).isEmpty();

        granted(limiter, request, 300);

        assertThat(log.lines()).hasSize(2);
        assertThat(log.lines().get(0)).contains("policy api had attribute:org | header:x-org", "counted by address");
        assertThat(log.lines().get(1)).contains("attribute:estimat,", "no cost in tokens");
    }

    @OnManualClock
    void customersThatCanNeverMatchAreWarnedOfByLineAndNotByName(Nodes nodes) {
        Limiter limiter = nodes.start("""
                policies:
                  office: { key: ip, limit: 1/day, customers: { 192.0.2.0/24: { limit: 5/day }, 192.0.2.0/33: { limit: 5/day }, 192.0.2.9: { limit: 5/day } } }
                  pair:
                    key: attribute:org + principal
                    limit: 1/day
                    customers:
                      acme + ann: { limit: 5/day }
                      secret: { limit: 5/day }
                """);

        assertThat(log.lines()).hasSize(2).noneMatch(line -> line.contains("secret"));
        assertThat(log.lines().get(0))
                .contains(
                        ".yaml:2: policies.office.customers", "this customer, since", "neither an address nor a range");
        assertThat(log.lines().get(1)).contains(".yaml:8: policies.pair.customers", "acme + ann");
        assertThat(granted(limiter, Call.to("pair", caller("attribute:org", "acme", "principal", "ann")), 9))
                .isEqualTo(5);
    }

    @OnManualClock
    void aJoinedCustomerIsAlsoTheKeyThatCodeSpellsTheSameWay(Nodes nodes) {
        Limiter limiter = nodes.start("""
                policies:
                  pair: { key: attribute:org + principal, limit: 1/day, customers: { acme + ann: { limit: 5/day } } }
                """);

        assertThat(granted(limiter, Call.to("pair", "acme + ann"), 9)).isEqualTo(5);
        assertThat(granted(limiter, Call.to("pair", JoinedKey.of("acme", "ann")), 9))
                .isEqualTo(5);
        assertThat(granted(limiter, Call.to("pair", "acme + bob"), 9)).isEqualTo(1);
    }

    @OnManualClock
    void customersInCodeThatCanNeverMatchAreWarnedOf(Nodes nodes) {
        nodes.start(nodes.builder()
                .policy(Policy.named("all")
                        .key("global")
                        .limit("1/s")
                        .customer("ann", Plan.standard())
                        .build()));

        assertThat(log.lines()).singleElement().asString().contains("policy all", "a global key has no customers");
    }

    @OnManualClock
    void aResolverReadsThePartsOfAJoinedKey(Nodes nodes) {
        List<List<String>> asked = new CopyOnWriteArrayList<>();
        Limiter limiter = nodes.start(
                nodes.builder("policies: { pair: { key: attribute:org + principal, plan: billing, limit: 9/day } }")
                        .planResolver(
                                "billing",
                                key -> asked.add(JoinedKey.parts(key)) ? null : Plan.standard(),
                                Duration.ofDays(1),
                                Duration.ofDays(1)));

        granted(limiter, Call.to("pair", caller("attribute:org", "2:a + b", "principal", "12")), 2);

        assertThat(asked).containsExactly(List.of("2:a + b", "12"));
        assertUsed(limiter, Call.to("pair", JoinedKey.of("2:a + b", "12")), 2);
        assertThat(List.of("", "ann", "3:ann", "3:ann9:x", "999999999:a1:b"))
                .allSatisfy(key -> assertThat(JoinedKey.parts(key)).containsExactly(key));
    }

    @OnManualClock
    void anAlgorithmThatDoesNotSuitItsLimitIsWarnedOf(Nodes nodes) {
        nodes.start("""
                policies:
                  fine: { limits: { a: 50/s leaky-bucket, b: 9k tokens/min burst 4k leaky-bucket, c: 10000/h sliding-log } }
                  odd: { limits: { pace: 9k tokens/min leaky-bucket, log: 10001/h sliding-log } }
                """);

        assertThat(log.lines()).hasSize(2);
        assertThat(log.lines().get(0)).contains("odd.pace", "Set its burst");
        assertThat(log.lines().get(1)).contains("odd.log", "sliding-window");
    }

    @OnManualClock
    void aSecondSettlementIsNotDroppedInSilence(Nodes nodes) {
        Permit permit =
                nodes.start("policies: { api: { limit: 99 tokens/day } }").tryAcquire("api", "ann");
        permit.settle(Cost.of("tokens", 5));
        permit.settle(Cost.of("tokens", 5));
        permit.refund();
        assertThat(log.lines()).isEmpty();

        permit.settle(Cost.of("tokens", 6));
        permit.settle(Cost.of("tokens", 7));

        assertThat(log.lines()).singleElement().asString().contains("settled twice", "Limiter.record");
    }

    @OnBothStores
    void aJobThatCannotKnowTheBillingDayDoesNotFixIt(Nodes nodes) {
        Limiter limiter =
                nodes.start("policies: { api: { key: principal, billing-day: attribute:day, limit: 99/month } }");
        limiter.record("api", "ann", Cost.of("requests", 5));

        Usage usage = limiter.tryAcquire(Call.to("api", caller("principal", "ann", "attribute:day", 15)))
                .limits()
                .get(0);

        assertThat(usage.used()).isEqualTo(6);
        assertThat(usage.resetsAt().toString()).endsWith("-15T00:00:00Z");
    }

    @OnManualClock
    void fiftyThousandCustomersWithLongKeysLoad(Nodes nodes) {
        String customers = IntStream.range(0, 50_000)
                .mapToObj(i -> "      " + new UUID(i, i) + ": { plan: pro, billing-day: 15 }\n")
                .collect(joining());
        Limiter limiter = nodes.start(
                "policies:\n  api:\n    limit: 1/day\n    plans: { pro: 5/day }\n    customers:\n" + customers);

        assertThat(granted(limiter, Call.to("api", new UUID(49_999, 49_999).toString()), 9))
                .isEqualTo(5);
    }
}
