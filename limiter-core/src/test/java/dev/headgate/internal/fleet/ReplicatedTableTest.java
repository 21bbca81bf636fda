package dev.headgate.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.redis.FleetScript;
import dev.headgate.internal.store.redis.FleetScript.Mode;
import dev.headgate.internal.store.redis.FleetScript.Row;
import dev.headgate.internal.store.redis.RedisRemote;
import dev.headgate.internal.store.redisson.RedissonRunner;
import dev.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each node here syncs only when it is told to. */
@Tag("slow")
class ReplicatedTableTest {
    private static final long HOUR = 3_600_000_000L;
    private static RedisServer redis;
    private static RedisRemote remote;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        remote = RedisRemote.open(RedissonRunner.forUrl(redis.url()), "t", 0);
        assertThat(remote.awaitConnection(Duration.ofSeconds(30))).isNull();
    }

    @AfterAll
    static void stop() {
        remote.close();
        redis.close();
    }

    @BeforeEach
    void empty() {
        redis.cli("flushall");
    }

    private static ReplicatedTable node(int capacity, boolean shared) {
        FleetScript script = remote.fleet();
        return new ReplicatedTable("rows", capacity, shared ? script : null, script::nowMicros);
    }

    private static Row block(Object id) {
        return Row.lasting("B" + id, HOUR, "kind=BLOCK&policy=p");
    }

    private static Row lift(Object id) {
        return Row.lasting("B" + id, 0, "");
    }

    private static void write(ReplicatedTable node, Row... rows) {
        assertThat(node.write(Mode.ALL, List.of(rows))).isTrue();
    }

    private static List<String> synced(ReplicatedTable node) {
        node.sync((ids, missed) -> {});
        return node.copy
                .inForce()
                .map(entry -> entry.what().caller().id())
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStatedNumberFitsAndOneMoreIsRefusedWhole(boolean shared) {
        ReplicatedTable node = node(Interventions.MAX_IN_FORCE, shared);
        for (int from = 0; from < Interventions.MAX_IN_FORCE; from += FleetScript.PAGE) {
            write(
                    node,
                    IntStream.range(from, from + FleetScript.PAGE)
                            .mapToObj(ReplicatedTableTest::block)
                            .toArray(Row[]::new));
        }
        assertThat(node.write(Mode.ALL, List.of(block("more")))).isFalse();
        write(node, block(0), lift(1));
        assertThat(node.write(Mode.ALL, List.of(block("more"), block("and more"))))
                .isFalse();
        write(node, block("more"));
        assertThat(synced(shared ? node(Interventions.MAX_IN_FORCE, true) : node))
                .hasSize(Interventions.MAX_IN_FORCE)
                .contains("more")
                .doesNotContain("1", "and more");
    }

    @Test
    void aNodeThatWasAwayUntilALiftHadBeenPurgedCatchesUp() {
        ReplicatedTable writer = node(2, true);
        ReplicatedTable away = node(2, true);
        write(writer, block("a"), block("b"));
        assertThat(synced(away)).containsExactly("a", "b");

        write(writer, lift("a"), lift("x"), lift("y"));
        write(writer, block("c"));
        assertThat(redis.cli("hkeys", "t:1:{fleet}:rows:entries")).doesNotContain("Ba");
        assertThat(synced(away)).containsExactly("b", "c");
    }

    @Test
    void changesThatAFailoverHasLostAreWrittenBackByAnyNodeThatSawThem() {
        ReplicatedTable writer = node(9, true);
        ReplicatedTable witness = node(9, true);
        write(writer, block("a"), block("b"));
        saveSnapshot();
        write(writer, lift("a"), block("c"));
        assertThat(synced(witness)).containsExactly("b", "c");
        restoreSnapshot();
        write(node(9, true), block("d"));

        synced(witness);
        assertThat(synced(witness)).containsExactly("b", "c", "d");
        assertThat(synced(node(9, true))).containsExactly("b", "c", "d");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void nodesAgreeOnWhatWasLastOrderedThroughAnyHistory(int seed) {
        Random random = new Random(seed);
        List<ReplicatedTable> nodes =
                Stream.generate(() -> node(99, true)).limit(3).toList();
        Set<String> expected = new TreeSet<>();
        for (int step = 0; step < 1_000; step++) {
            ReplicatedTable node = nodes.get(random.nextInt(nodes.size()));
            String id = Integer.toString(random.nextInt(12));
            int choice = random.nextInt(40);
            if (choice == 0) {
                redis.cli("flushall");
            } else if (choice == 1) {
                saveSnapshot();
            } else if (choice == 2) {
                restoreSnapshot();
            } else if (choice < 12) {
                write(node, block(id));
                expected.add(id);
            } else if (choice < 22) {
                write(node, lift(id));
                expected.remove(id);
            } else if (choice < 38) {
                synced(node);
            } else {
                for (int round = 0; round < 2; round++) {
                    nodes.forEach(ReplicatedTableTest::synced);
                }
                for (ReplicatedTable each : nodes) {
                    assertThat(synced(each)).as("step %d", step).containsExactlyElementsOf(expected);
                }
            }
        }
    }

    @Test
    void aLiftIsKeptForAsLongAsWhatItLiftedWouldHaveLasted() {
        ReplicatedTable cutOff = node(9, true);
        write(cutOff, block("a"));
        write(node(9, true), lift("a"));
        long[] later = {0};
        FleetScript script = remote.fleet();
        ReplicatedTable witness = new ReplicatedTable("rows", 9, script, () -> script.nowMicros() + later[0]);
        synced(witness);
        assertThat(Double.parseDouble(redis.cli("zscore", "t:1:{fleet}:rows:needed", "Ba")))
                .isGreaterThan(script.nowMicros() + HOUR / 2.0);

        later[0] = HOUR / 2;
        witness.copy.sweep();
        redis.cli("flushall");
        for (int round = 0; round < 2; round++) {
            List.of(cutOff, witness).forEach(ReplicatedTableTest::synced);
        }
        assertThat(synced(cutOff)).isEmpty();
        later[0] = 2 * HOUR;
        witness.copy.sweep();
        assertThat(witness.copy.isEmpty()).isTrue();
    }

    private static void saveSnapshot() {
        redis.cli(
                "eval",
                "for _, k in ipairs(redis.call('KEYS', 'copy*')) do redis.call('DEL', k) end"
                        + " for _, k in ipairs(redis.call('KEYS', 't:*')) do redis.call('SET', 'copy' .. k, redis.call('DUMP', k)) end",
                "0");
    }

    private static void restoreSnapshot() {
        redis.cli(
                "eval",
                "for _, k in ipairs(redis.call('KEYS', 't:*')) do redis.call('DEL', k) end"
                        + " for _, k in ipairs(redis.call('KEYS', 'copy*')) do redis.call('RESTORE', k:sub(5), 0, redis.call('GET', k)) end",
                "0");
    }
}
