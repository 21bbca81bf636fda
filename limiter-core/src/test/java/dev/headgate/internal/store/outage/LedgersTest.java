package dev.headgate.internal.store.outage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LedgersTest {
    private final Ledgers ledgers = new Ledgers(100);

    private List<Ledger> of(String policy, int keys) {
        Meter meter = Meter.of(policy + ":limit", Meter.Kind.FIXED_WINDOW, 1, 1_000_000)
                .build();
        return IntStream.range(0, keys)
                .mapToObj(i -> ledgers.of(Step.peek(meter, "key" + i)))
                .toList();
    }

    @Test
    void aFloodUnderOnePolicyEvictsNoReadingOfAnother() {
        of("flood", 5000);
        List<Ledger> payers = of("paid", 100);
        of("flood", 10_000);

        assertThat(of("paid", 100)).isEqualTo(payers);
    }

    @Test
    void severalFloodsShareTwiceTheRoomAndSpareASmallPolicy() {
        List<Ledger> payers = of("paid", 20);
        IntStream.range(0, 5).forEach(i -> of("flood" + i, 1000));

        assertThat(ledgers.size()).isLessThanOrEqualTo(200);
        assertThat(of("paid", 20)).isEqualTo(payers);
    }
}
