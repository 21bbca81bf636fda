package dev.headgate.internal.store.redisson;

import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.eventually;
import static dev.headgate.internal.store.redisson.Limiters.strict;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.Call;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.Usage;
import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three masters, reached with the manual's Redisson file and ACL. */
@Tag("slow")
class RedisClusterTest {
    private static final long PLENTY = 1_000_000;
    private static final List<RedisServer> MASTERS = new ArrayList<>();
    private static Limiter limiter;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        List<String> create = new ArrayList<>(List.of("--cluster-yes", "--cluster", "create"));
        for (int i = 0; i < 3; i++) {
            MASTERS.add(RedisServer.start("--cluster-enabled", "yes"));
            RedisSetUpTest.addDocumentedUser(MASTERS.get(i));
            create.add("127.0.0.1:" + MASTERS.get(i).port());
        }
        MASTERS.get(0).cli(create.toArray(String[]::new));
        eventually(() -> MASTERS.stream()
                .allMatch(master -> master.cli("cluster", "info").contains("state:ok")));
        Limit plenty = Limit.parse(PLENTY + "/year").withExact(true);
        limiter = connected(Limiters.builder()
                .redisConfig(Limiters.documentedFile(folder, "clusterServersConfig", MASTERS.get(0), ""))
                .policy(strict("two", 2).build())
                .policy(strict("three", 3).build())
                .policy(Policy.named("yearly")
                        .limit(Limit.parse("4/year").withExact(true))
                        .build())
                .policy(Policy.named("busy")
                        .limit("first", plenty)
                        .limit("second", plenty)
                        .build())
                .build());
    }

    @BeforeEach
    void empty() {
        MASTERS.forEach(master -> master.cli("flushall"));
    }

    @AfterAll
    static void stop() {
        try (Limiter closing = limiter) {
            MASTERS.forEach(RedisServer::close);
        }
    }

    private static long scriptCalls() {
        return MASTERS.stream().mapToLong(RedisServer::scriptCalls).sum();
    }

    @Test
    void callersSpreadOverTheMastersAndEachCostsOneCall() {
        for (int i = 0; i < 40; i++) {
            assertThat(take(limiter, "{}" + i)).isEqualTo("9 left");
        }
        assertThat(MASTERS).noneMatch(master -> master.cli("dbsize").equals("0"));

        long before = scriptCalls();
        assertThat(limiter.tryAcquire(Call.to("busy", "a").and("two", "a")).granted())
                .isTrue();
        assertThat(scriptCalls() - before).isEqualTo(1);
    }

    @Test
    void aRefusalInOneSlotIsRefundedInTheOthersAndTellsOfAllLimits() {
        for (int i = 0; i < 4; i++) {
            assertThat(limiter.tryAcquire("yearly", "company").granted()).isTrue();
            assertThat(limiter.tryAcquire("three", "team").granted()).isEqualTo(i < 3);
        }

        Permit permit = limiter.tryAcquire(
                Call.to("yearly", "company").and("two", "user").and("ten", "site"));
        assertThat(permit.granted()).isFalse();
        assertThat(permit.limits()).extracting(Usage::remaining).containsExactly(0L, 2L, 10L);

        permit = limiter.tryAcquire(
                Call.to("yearly", "company").and("two", "user").and("three", "team"));
        assertThat(permit.limits()).extracting(Usage::exceeded).containsExactly(true, false, true);
        assertThat(limiter.tryAcquire("two", "user").remaining()).isEqualTo(1);
        assertThat(take(limiter, "site")).isEqualTo("9 left");
    }

    @Test
    void aFailureInOneSlotIsRefundedInTheOthers() {
        assertThat(take(limiter, "site")).isEqualTo("9 left");
        RedisServer owner = owner();
        owner.cli("set", owner.cli("keys", "*"), "not a counter");

        Permit permit = limiter.tryAcquire(Call.to("two", "user").and("ten", "site"));

        assertThat(List.of(permit.granted(), permit.degraded())).containsExactly(false, true);
        assertThat(limiter.tryAcquire("two", "user").remaining()).isEqualTo(1);
    }

    private static RedisServer owner() {
        return MASTERS.stream()
                .filter(master -> !master.cli("dbsize").equals("0"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aSlotMovesUnderLoadWithNothingLostOrCountedTwice() throws Exception {
        assertThat(limiter.tryAcquire("busy", "a").granted()).isTrue();
        RedisServer from = owner();
        RedisServer to = MASTERS.get((MASTERS.indexOf(from) + 1) % MASTERS.size());
        List<String> keys = from.cli("keys", "*").lines().toList();
        String slot = from.cli("cluster", "keyslot", keys.get(0));
        AtomicLong granted = new AtomicLong(1);
        AtomicBoolean moving = new AtomicBoolean(true);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> load = Stream.<Future<?>>generate(() -> threads.submit(() -> {
                    while (moving.get() && granted.get() < PLENTY / 2) {
                        Permit permit = limiter.tryAcquire("busy", "a");
                        assertThat(permit.granted() && !permit.degraded()).isTrue();
                        granted.incrementAndGet();
                    }
                }))
                .limit(4)
                .toList();
        try {
            to.cli("cluster", "setslot", slot, "importing", from.cli("cluster", "myid"));
            from.cli("cluster", "setslot", slot, "migrating", to.cli("cluster", "myid"));
            awaitMore(granted);
            // Between these two, the caller's keys are on two nodes and Redis asks for its calls to be tried again.
            for (String key : keys) {
                assertThat(from.cli("migrate", "127.0.0.1", Integer.toString(to.port()), key, "0", "5000"))
                        .isEqualTo("OK");
            }
            awaitMore(granted);
            for (RedisServer master : List.of(to, from)) {
                master.cli("cluster", "setslot", slot, "node", to.cli("cluster", "myid"));
            }
            awaitMore(granted);
        } finally {
            moving.set(false);
            threads.shutdown();
        }
        for (Future<?> caller : load) {
            caller.get();
        }

        assertThat(limiter.tryAcquire("busy", "a").limits())
                .extracting(Usage::used)
                .containsOnly(granted.get() + 1);
        assertThat(to.cli("cluster", "countkeysinslot", slot)).isEqualTo("2");
    }

    private static void awaitMore(AtomicLong granted) {
        long before = granted.get();
        eventually(() -> granted.get() > before + 20);
    }

    @Test
    void aClusterThatIsGivenAsAUrlStopsStartUp() {
        assertThatIllegalStateException()
                .isThrownBy(Limiters.builder().redisUrl(MASTERS.get(0).url())::build)
                .withMessageContaining("clusterServersConfig");
    }
}
