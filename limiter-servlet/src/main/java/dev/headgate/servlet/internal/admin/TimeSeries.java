package dev.headgate.servlet.internal.admin;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** Sums in a few columns, for each two seconds of the last five minutes. */
final class TimeSeries {
    static final int STEP_SECONDS = 2;
    static final int STEPS = 150;

    private static final long STEP_MICROS = STEP_SECONDS * 1_000_000L;

    private final int columns;
    private final AtomicReferenceArray<Step> ring = new AtomicReferenceArray<>(STEPS);

    private static final class Step {
        final long number;
        final LongAdder[] sums;

        Step(long number, int columns) {
            this.number = number;
            this.sums = new LongAdder[columns];
            for (int i = 0; i < columns; i++) {
                sums[i] = new LongAdder();
            }
        }
    }

    TimeSeries(int columns) {
        this.columns = columns;
    }

    void add(long nowMicros, int column, long amount) {
        long number = Math.floorDiv(nowMicros, STEP_MICROS);
        int place = Math.floorMod(number, STEPS);
        Step step = ring.get(place);
        while (step == null || step.number != number) {
            ring.compareAndSet(place, step, new Step(number, columns));
            step = ring.get(place);
        }
        step.sums[column].add(amount);
    }

    /** Oldest first. The last step is the one under way. */
    List<Long> column(long nowMicros, int column) {
        long last = Math.floorDiv(nowMicros, STEP_MICROS);
        return LongStream.rangeClosed(last - STEPS + 1, last)
                .mapToObj(number -> {
                    Step step = ring.get(Math.floorMod(number, STEPS));
                    return step != null && step.number == number ? step.sums[column].sum() : 0;
                })
                .toList();
    }

    long total(long nowMicros, int column) {
        return column(nowMicros, column).stream().mapToLong(Long::longValue).sum();
    }
}
