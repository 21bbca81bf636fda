package dev.headgate.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class LogEntriesTest {
    private final LogEntries entries = new LogEntries();

    @Test
    void anEntryTakesAFewBytesWhichGoWithIt() {
        for (long call = 0; call < 10_000; call++) {
            entries.addLast(call * 5_000_000, 1);
        }
        assertThat(entries.heapBytes()).isLessThan(65_000);
        while (entries.size() > 1) {
            entries.removeFirst();
        }
        assertThat(entries.heapBytes()).isLessThanOrEqualTo(64);
    }

    @Test
    void itAgreesWithASortedMap() {
        Random random = new Random(1);
        TreeMap<Long, Long> model = new TreeMap<>();
        long expiry = -1_000_000;
        for (int i = 0; i < 50_000; i++) {
            long number = 1 + (random.nextLong() >>> (24 + random.nextInt(40)));
            int choice = model.isEmpty() ? 0 : random.nextInt(i / 2000 % 2 == 0 ? 10 : 5);
            switch (choice) {
                case 1 ->
                    assertThat(entries.removeFirst())
                            .isEqualTo(model.pollFirstEntry().getValue());
                case 2 ->
                    assertThat(entries.removeLast())
                            .isEqualTo(model.pollLastEntry().getValue());
                case 3 -> {
                    entries.setFirstWeight(number);
                    model.put(model.firstKey(), number);
                }
                case 4 -> {
                    Map.Entry<Long, Long> some =
                            model.floorEntry(random.nextLong(model.firstKey(), model.lastKey() + 1));
                    assertThat(entries.reduce(some.getKey(), number)).isEqualTo(Math.min(number, some.getValue()));
                    model.compute(some.getKey(), (key, weight) -> weight > number ? weight - number : null);
                }
                default -> {
                    expiry += 1 + (random.nextLong() >>> (24 + random.nextInt(40)));
                    entries.addLast(expiry, number);
                    model.put(expiry, number);
                }
            }
            assertThat(entries.size()).isEqualTo(model.size());
            if (!model.isEmpty()) {
                assertThat(new long[] {entries.firstExpiry(), entries.firstWeight(), entries.lastExpiry()})
                        .containsExactly(model.firstKey(), model.firstEntry().getValue(), model.lastKey());
            }
        }
    }
}
