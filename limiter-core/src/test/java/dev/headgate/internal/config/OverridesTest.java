package dev.headgate.internal.config;

import static dev.headgate.internal.api.Bridge.API;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverridesTest {
    @TempDir
    Path folder;

    private LimiterBuilder file(String yaml) throws IOException {
        return Limiter.builder().config(Files.writeString(folder.resolve("headgate.yaml"), yaml));
    }

    private static Map<String, ?> policy(String name, String key, Object value) {
        return Map.of("policies", Map.of(name, Map.of(key, value)));
    }

    @Test
    void mapsMergeAndAnythingElseIsReplacedByTheLatest() throws IOException {
        try (Limiter limiter = file("""
                        x-shared: &shared { limits: { rate: 1/s, daily: 10/day } }
                        policies:
                          my-api: { <<: *shared, match: [/a, /b], plan: attribute:plan }
                        """)
                .overrides("first", policy("my-api", "limits", Map.of("rate", "2/s")))
                .overrides("second", policy("myapi", "limits", Map.of("rate", "3/s")))
                .overrides("third", policy("my-api", "match", List.of("/c")))
                .overrides("fourth", policy("my-api", "onOutage", "deny"))
                .build()) {
            Policy policy = limiter.policy("my-api");
            assertThat(limiter.policies()).containsExactly(policy);
            assertThat(policy.limits()).isEqualTo(Map.of("rate", Limit.parse("3/s"), "daily", Limit.parse("10/day")));
            assertThat(policy.match()).containsExactly("/c");
            assertThat(policy.onOutage()).isEqualTo(Policy.OnOutage.DENY);
            assertThat(policy.sources()).containsExactlyInAnyOrder("ip", "attribute:plan");
        }
    }

    @Test
    void customersKeysAreExactAndHoldNoVariables() throws IOException {
        try (Limiter limiter = file("policies: { api: { limit: 1/s, plans: { pro: 9/s }, customers: { acme: pro } } }")
                .overrides("more", policy("api", "customers", Map.of("Acme", "pro", "${x}", "pro")))
                .build()) {
            assertThat(API.unwrap(limiter.policy("api")).plans().customers()).containsOnlyKeys("acme", "Acme", "${x}");
        }
    }

    @Test
    void aFaultIsBlamedOnTheSourceThatHasIt() throws IOException {
        assertThatThrownBy(file("policies: { api: { limit: 1/s } }")
                        .overrides("flags", policy("api", "limit", "1/minuet"))::build)
                .hasMessageStartingWith("flags: policies.api.limit: unknown window \"minuet\"");
        assertThatThrownBy(
                        file("policies: { api: { limit: 1/minuet } }").overrides("flags", policy("api", "key", "ip"))
                                ::build)
                .hasMessageContaining("headgate.yaml:1: policies.api.limit: unknown window");
    }

    @Test
    void aMapThatHoldsItselfIsRefused() {
        Map<String, Object> cycle = new HashMap<>();
        cycle.put("policies", cycle);
        assertThatThrownBy(() -> Limiter.builder().overrides("cycle", cycle)).hasMessageContaining("32 levels");
    }
}
