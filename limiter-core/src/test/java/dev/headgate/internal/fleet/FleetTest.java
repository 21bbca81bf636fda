package dev.headgate.internal.fleet;

import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Plan;
import dev.headgate.Usage;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.store.redis.FleetScript;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Several nodes, on a real Redis of each test's own. */
@Tag("slow")
class FleetTest {
    private static final String RULES = """
            policies:
              api: { key: principal, limit: 1000000/min }
              secret: { key: "header:x-api-key", limit: 9/h }
            """;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Call ANN = Call.to("api", "ann");

    private final RedisServer redis = RedisServer.start();
    private final Nodes nodes = new Nodes(redis);

    @AfterEach
    void stop() throws IOException {
        nodes.close();
        redis.close();
    }

    private Limiter start() {
        return nodes.start(nodes.builder(RULES).redisTimeout(Duration.ofSeconds(1)));
    }

    private static boolean isBlocked(Limiter limiter, Call call) {
        return limiter.tryAcquire(call).tightest().flatMap(Usage::blockedUntil).isPresent();
    }

    private String allText() {
        return redis.cli("eval", """
                local all = {}
                for _, key in ipairs(redis.call('KEYS', '*{fleet}*')) do
                  if redis.call('PTTL', key) < 0 then return 'no expiry: ' .. key end
                  if redis.call('TYPE', key).ok == 'hash' then all[#all + 1] = redis.call('HGETALL', key) end
                end
                return all""", "0");
    }

    @Test
    void aBlockReachesEveryNodePastItsLeasesAndOutlivesTheNodeThatSetIt() {
        Limiter first = start();
        Limiter second = start();
        granted(second, ANN, 5_000);
        first.block(ANN, HOUR, "card declined");
        first.close();
        soon(() -> assertThat(isBlocked(second, ANN)).isTrue());

        long before = redis.scriptCalls();
        assertThat(granted(second, ANN, 5_000)).isZero();
        assertThat(redis.scriptCalls() - before).isLessThan(50);

        Limiter third = start();
        assertThat(isBlocked(third, ANN)).isTrue();
        third.lift(ANN);
        assertThat(isBlocked(third, ANN)).isFalse();
        soon(() -> assertThat(isBlocked(second, ANN)).isFalse());
    }

    @Test
    void aBlockHoldsInAnOutageAndIsWrittenBackToARedisThatHasLostIt() {
        Limiter limiter = start();
        limiter.block(ANN, HOUR, "card declined");
        limiter.block(Call.to("api", "bob"), HOUR, "by mistake");
        limiter.lift(Call.to("api", "bob"));
        redis.kill();
        assertThat(isBlocked(limiter, ANN)).isTrue();
        assertThatThrownBy(() -> limiter.block(Call.to("api", "eve"), HOUR, ""))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("try again");

        redis.restart();
        soon(() -> assertThat(allText()).contains("card+declined"));
        Limiter later = start();
        assertThat(Stream.of("ann", "bob", "eve").map(user -> isBlocked(later, Call.to("api", user))))
                .containsExactly(true, false, false);
    }

    @Test
    void keysThatCouldBeSecretsStayDigestsAndASettingMasksTheRest() {
        Limiter limiter = start();
        limiter.block(ANN.and("secret", "sk-live"), HOUR, "leaked");
        limiter.forgetPlan("sk-live");
        nodes.start(nodes.builder(RULES).redisMaskCallers(true)).block(Call.to("api", "bob"), HOUR, "private");
        assertThat(allText()).contains("caller=ann", "private").doesNotContain("sk-live", "bob", "no expiry");
    }

    @Test
    void aPlanIsForgottenOnEveryNode() {
        Map<String, String> plans = new ConcurrentHashMap<>(Map.of("ann", "free", "bob", "free"));
        Supplier<Limiter> node = () -> nodes.start(
                nodes.builder("policies: { api: { limit: 5/h, plan: plans, plans: { free: 6/h, pro: 9/h } } }")
                        .planResolver("plans", key -> Plan.named(plans.get(key)), HOUR, Duration.ofSeconds(10)));
        Limiter first = node.get();
        Limiter second = node.get();
        Function<String, Long> quota = key -> second.usage("api", key).get(0).quota();
        assertThat(Stream.of("ann", "bob").map(quota)).containsOnly(6L);
        plans.replaceAll((key, plan) -> "pro");

        first.forgetPlan("ann");
        soon(() -> assertThat(quota.apply("ann")).isEqualTo(9));
        assertThat(quota.apply("bob")).isEqualTo(6);
    }

    @Test
    void nodesListOneAnotherUntilTheyLeaveOrFallSilent() {
        Limiter first = start();
        Limiter second = nodes.start(RULES.replace("9/h", "8/h"));
        Membership membership = Console.of(first).membership();
        soon(() -> assertThat(membership.others()).hasSize(1));
        assertThat(membership.others().get(0).version()).matches("\\d+\\.\\d+.*");
        assertThat(membership.others().get(0).rules())
                .isNotEqualTo(membership.self().rules());
        second.close();
        assertThat(membership.others()).isEmpty();

        String key = redis.cli("keys", "*:nodes");
        redis.cli("zadd", key + ":seen", Long.toString(1_000 * (System.currentTimeMillis() - 11_000)), "dead");
        redis.cli("hset", key, "dead", "name=dead");
        assertThat(membership.others()).isEmpty();
        soon(() -> assertThat(redis.cli("hkeys", key)).doesNotContain("dead"));
    }

    @Test
    void underTheFirstReleasesAclLimitsHoldAndTheLogNamesTheCommandsOnce() {
        redis.cli(
                "acl",
                "setuser",
                "old",
                "on",
                ">pw",
                "~*",
                "+ping",
                "+select",
                "+evalsha",
                "+eval",
                "+script|load",
                "+time",
                "+get",
                "+set",
                "+info");
        try (LogCapture log = new LogCapture()) {
            Limiter limiter =
                    nodes.start(nodes.builder(RULES).redisUrl(redis.url().replace("//", "//old:pw@")));
            assertThat(granted(limiter, Call.to("secret", "k"), 10)).isEqualTo(9);
            limiter.forgetPlan("k");
            limiter.reset("secret", "k");
            soon(() -> assertThat(log.lines())
                    .filteredOn(line -> line.contains(FleetScript.COMMANDS))
                    .hasSize(1));
            assertThatThrownBy(() -> limiter.block(ANN, HOUR, "")).hasMessageContaining("ACL");
            assertThat(log.lines()).noneMatch(line -> line.startsWith("ERROR"));
            assertThat(redis.cli("keys", "*fleet*")).isEmpty();
        }
    }
}
