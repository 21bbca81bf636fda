package dev.headgate.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.Call;
import dev.headgate.Caller;
import dev.headgate.InvalidRequestException;
import dev.headgate.JoinedKey;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.ManualTimeSource;
import dev.headgate.Nodes;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.LogCapture;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Conditions and sources for callers that are no requests. */
class ConditionsInCodeTest {
    private final LimiterBuilder builder = Limiter.builder().timeSource(new ManualTimeSource(Instant.EPOCH));

    private record Visitor(String ip, String principal, Map<String, Object> values) implements Caller {
        Visitor(String ip) {
            this(ip, null, Map.of());
        }

        @Override
        public Object attribute(String name) {
            return values.get(name);
        }

        @Override
        public Object argument(String name) {
            return values.get(name);
        }

        @Override
        public Object jsonValue(String path) {
            throw new IllegalStateException("the body was read");
        }

        @Override
        public String httpHost() {
            return "built-in.test";
        }
    }

    private static long granted(Limiter limiter, Caller caller) {
        return Nodes.granted(limiter, Call.to("p", caller), 9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1/min", "1/day"})
    void allOfWhenMustHoldAndAnyOfUnlessExcusesOnTheFastPathAndOffIt(String limit) {
        Policy policy = Policy.named("p")
                .limit(limit)
                .when("principal", "attribute:kind = bulk")
                .unless("ip = 2001:db8::/32", "attribute:vip")
                .build();
        try (Limiter limiter = builder.policy(policy).build()) {
            assertThat(granted(limiter, new Visitor("192.0.2.1", "ann", Map.of("kind", "BULK"))))
                    .isEqualTo(1);
            assertThat(List.of(
                            new Visitor("192.0.2.1", null, Map.of("kind", "bulk")),
                            new Visitor("192.0.2.1", "ann", Map.of()),
                            new Visitor("2001:db8:0:1:0:0:0:0/64", "ann", Map.of("kind", "bulk")),
                            new Visitor("192.0.2.1", "ann", Map.of("kind", "bulk", "vip", true))))
                    .allMatch(caller -> granted(limiter, caller) == 9);
            assertThat(limiter.tryAcquire("p", "ann").granted())
                    .as("by key, it applies")
                    .isFalse();
        }
    }

    @Test
    void aCallThatIsExcusedNeitherWaitsNorCounts() throws InterruptedException {
        Policy policy = Policy.named("p")
                .key("global")
                .limit("1/h")
                .queue(1, "1s")
                .when("principal")
                .build();
        try (Limiter limiter = builder.policy(policy).build()) {
            Call call = Call.to("p", new Visitor("192.0.2.1"));

            assertThat(limiter.acquire(call).limits()).isEmpty();
            assertThat(limiter.acquireAsync(call)).isCompletedWithValueMatching(Permit::granted);
            assertThat(limiter.usage("p", "").get(0).used()).isZero();
        }
    }

    @Test
    void theBodyIsReadLastAndAShadowPolicyFailsNoCall() {
        Policy.Builder policy = Policy.named("p").limit("1/h").when("json:model = big", "principal");
        try (Limiter limiter = builder.policy(policy.build()).build()) {
            Visitor ann = new Visitor("192.0.2.1", "ann", Map.of());

            assertThat(granted(limiter, new Visitor("192.0.2.1"))).isEqualTo(9);
            assertThatIllegalStateException().isThrownBy(() -> granted(limiter, ann));
            assertThat(limiter.tryAcquire(
                                    Call.to(policy.mode(Policy.Mode.SHADOW).build(), ann))
                            .granted())
                    .isTrue();
        }
    }

    @Test
    void aSourceThatIsNeverThereOrIsFalseIsLogged() {
        Policy policy = Policy.named("p")
                .limit("1/h")
                .when("attribute:stream", "attribute:modle = big")
                .unless("attribute:vip")
                .build();
        try (LogCapture log = new LogCapture();
                Limiter limiter = builder.policy(policy).build()) {
            for (int i = 0; i < 20; i++) {
                granted(limiter, new Visitor("192.0.2.1", null, Map.of("stream", false)));
            }

            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("\"attribute:stream = true\""),
                            line -> assertThat(line).contains("attribute:modle", "it applied to none of them"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1/min", "1/day"})
    void aKeyThatIsRequiredIsNamedAndNothingIsCharged(String limit) {
        Policy policy = Policy.named("p")
                .key("attribute:org + principal | header:X-Key")
                .missingKey(Policy.MissingKey.DENY)
                .limit(limit)
                .build();
        try (Limiter limiter = builder.policy(policy)
                .policy(Policy.named("other").limit("1/h").build())
                .build()) {
            Call call = Call.to("p", new Visitor("192.0.2.1", "ann", Map.of()));

            for (Call each : List.of(call, Call.to("other", "k").and(call))) {
                assertThatExceptionOfType(InvalidRequestException.class)
                        .isThrownBy(() -> limiter.tryAcquire(each))
                        .withMessage("The request lacks attribute:org with principal or header:x-key.");
            }
            assertThat(limiter.tryAcquire("other", "k").granted()).isTrue();
            assertThat(granted(limiter, new Visitor("192.0.2.1", "ann", Map.of("org", "acme"))))
                    .isEqualTo(1);
        }
    }

    @Test
    void aResolverWinsOverTheSourceOfItsName() {
        Policy policy = Policy.named("p")
                .key("host")
                .when("host = a:1 | b:1")
                .limit("1/h")
                .build();
        try (Limiter limiter = builder.resolver("host", caller -> caller.attribute("host"))
                .policy(policy)
                .build()) {
            assertThat(Stream.of("a:1", "b:1", "c:1")
                            .map(host -> granted(limiter, new Visitor(null, null, Map.of("host", host)))))
                    .containsExactly(1L, 1L, 9L);
            assertThat(Console.of(limiter).stage(policy)).isEqualTo(Policy.Stage.AFTER_AUTHENTICATION);
        }
    }

    @Test
    void keysFromCodeOperatorsAndCustomersAreSpeltAsTheSourceSpellsThem() {
        Policy policy = Policy.named("p")
                .key("lower(principal) + number(arg:order.id)")
                .limit("1/h")
                .customer("Ann + 07", Plan.standard().withLimit("", Limit.parse("3/h")))
                .build();
        try (Limiter limiter = builder.policy(policy).build()) {
            Visitor ann = new Visitor(null, " ANN", Map.of("order", Map.of("id", 7)));

            assertThat(granted(limiter, ann)).isEqualTo(3);
            assertThat(Console.of(limiter)
                            .account("p", null, "aNN + 0x7", null)
                            .balance()
                            .limits()
                            .get(0)
                            .used())
                    .isEqualTo(3);
            limiter.reset(Call.to("p", JoinedKey.of("Ann", "+7")));
            assertThat(granted(limiter, ann)).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "198.51.100.1, 1",
        "192.0.2.1, 2",
        "192.0.2.200, 3",
        "192.0.2.201, 4",
        "2001:db8:5:0:0:0:0:0/64, 5",
        "2001:db8:0:1:0:0:0:0/64, 6",
        "2001:db9:0:0:0:0:0:0/64, 7"
    })
    void theLongestPrefixAmongTheCustomersWins(String client, long allowed) {
        Policy.Builder policy = Policy.named("p").key("ip").limit("1/h");
        Map.of(
                        "192.0.2.0/24",
                        2,
                        "192.0.2.128/25",
                        3,
                        "192.0.2.201",
                        4,
                        "2001:db8::/32",
                        5,
                        "2001:db8:0:1::8/127",
                        6,
                        "::/0",
                        7)
                .forEach((range, amount) ->
                        policy.customer(range, Plan.standard().withLimit("", Limit.of(amount, "1h"))));
        try (Limiter limiter = builder.policy(policy.build()).build()) {
            assertThat(granted(limiter, new Visitor(client))).isEqualTo(allowed);
        }
    }
}
