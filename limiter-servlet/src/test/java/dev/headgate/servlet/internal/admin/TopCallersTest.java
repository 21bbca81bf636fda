package dev.headgate.servlet.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.observe.Console;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TopCallersTest {
    private static final long MINUTE = 60_000_000;

    private final Limiter limiter = Limiter.builder()
            .policy(Policy.named("api").key("principal").limit("1/s").build())
            .build();
    private final TopCallers top = new TopCallers();

    @AfterEach
    void close() {
        limiter.close();
    }

    private void call(long minute, String user) {
        top.add(minute * MINUTE, Console.of(limiter).account("api", null, user, null), null);
    }

    private Map<String, Long> counts(long minute) {
        return top.rows(minute * MINUTE).stream()
                .collect(Collectors.toMap(row -> row.account().name().label(), TopCallers.Row::calls));
    }

    @Test
    void aFloodOfOneOffKeysNeitherGrowsItNorHidesAHeavyCaller() {
        Random random = new Random(1);
        Map<String, Long> truth = new HashMap<>();
        int calls = 100_000;
        for (int i = 0; i < calls; i++) {
            int draw = random.nextInt(100);
            String user = draw < 5 ? "heavy-" + draw : draw < 7 && i > calls / 2 ? "late" : "once-" + i;
            truth.merge(user, 1L, Long::sum);
            call(0, user);
        }

        Map<String, Long> counts = counts(0);
        assertThat(counts).hasSizeLessThanOrEqualTo(TopCallers.CAPACITY);
        truth.forEach((user, real) -> assertThat(counts.getOrDefault(user, 0L)).isBetween(real - calls / 256, real));
        assertThat(top.rows(0).subList(0, 6))
                .noneMatch(row -> row.account().name().label().startsWith("once"));
    }

    @Test
    void threadsLoseNoCallOfAListedCallerAndKeepItBounded() {
        call(0, "heavy");
        call(0, "heavy");
        List<CompletableFuture<Void>> threads = IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 5_000).forEach(i -> {
                            call(0, "heavy");
                            call(0, thread + "-" + i);
                        }),
                        task -> new Thread(task).start()))
                .toList();
        threads.forEach(CompletableFuture::join);

        assertThat(counts(0)).containsEntry("heavy", 20_002L).hasSizeLessThanOrEqualTo(TopCallers.CAPACITY + 4);
    }

    @Test
    void aCallIsCountedForFiveToTenMinutes() {
        call(0, "ann");
        call(4, "ann");
        call(5, "ann");

        assertThat(counts(9)).containsEntry("ann", 3L);
        assertThat(counts(10)).containsEntry("ann", 1L);
        assertThat(counts(15)).isEmpty();
    }
}
