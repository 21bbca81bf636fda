package dev.headgate.internal.store;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import dev.headgate.internal.store.Step.Operation;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a counter means, written for plainness and sharing no code with the counters. It has unbounded integers, finds waits
 * by searching the future, and knows a charge by its identity, with no receipt.
 */
abstract class CounterModel {
    private static final long LONGEST_WAIT = 3_000_000_000_000_000L;

    /** A charge, and all that has been charged after it. */
    static final class Charge {
        final long at;
        final long amount;
        final long slot;
        BigInteger addedSince = ZERO;

        Charge(long at, long amount, long slot) {
            this.at = at;
            this.amount = amount;
            this.slot = slot;
        }
    }

    final long window;
    final List<Charge> refundable = new ArrayList<>();
    long now;

    CounterModel(long window, long now) {
        this.window = window;
        this.now = now;
    }

    static CounterModel of(Meter meter, long now) {
        long window = meter.windowMicros();
        return switch (meter.kind()) {
            case BUCKET -> new Tank(window, now);
            case FIXED_WINDOW -> meter.startsAtFirstUse() ? new Trial(window, now) : new Windows(window, now, false);
            case SLIDING_WINDOW -> new Windows(window, now, true);
            case SLIDING_LOG -> new Log(window, now);
            case SLOTS -> new Holders(window, now);
            case LOCKOUT -> throw new AssertionError("LockoutHistory has the model of a lock-out");
        };
    }

    /** What will be used at this time if nothing else happens, rounded up. */
    abstract long usedAt(long time);

    abstract void moveTo(long time);

    abstract void charge(Charge charge);

    abstract void refund(Charge charge, long amount);

    abstract void grant(long amount);

    abstract void empty();

    void meet(Step step) {}

    /** Sees a step that is about to be applied, and says whether it may charge. */
    boolean admit(Step step) {
        return true;
    }

    final long used() {
        return usedAt(now);
    }

    long timeUntil(long level) {
        long low = 0;
        long high = LONGEST_WAIT;
        while (low < high) {
            long middle = (low + high) / 2;
            if (usedAt(now + middle) <= level) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    final long check(Step step, long time) {
        if (time > now) {
            moveTo(time);
            now = time;
        }
        meet(step);
        long capacity = step.meter().capacity();
        long need = capacity == 0 ? Math.max(1, step.need()) : step.need();
        if (step.operation() != Operation.TAKE || used() + need <= capacity) {
            return 0;
        }
        return need > capacity ? Reading.NEVER : timeUntil(capacity - need);
    }

    final Charge apply(Step step, Charge refunded) {
        if (!admit(step)) {
            return null;
        }
        long free = step.meter().capacity() - used();
        long amount = switch (step.operation()) {
            case TAKE, RECORD -> step.amount();
            case LEASE -> free < step.need() ? 0 : Math.min(step.amount(), free / step.argument());
            case RAISE -> step.amount() - used();
            default -> 0;
        };
        switch (step.operation()) {
            case REFUND -> refund(refunded, step.amount());
            case GRANT -> grant(step.amount());
            case RESET -> {
                empty();
                refundable.clear();
            }
            default -> {}
        }
        if (amount <= 0) {
            return null;
        }
        Charge charge = new Charge(now, amount, step.argument());
        refundable.forEach(earlier -> earlier.addedSince = earlier.addedSince.add(big(amount)));
        refundable.add(charge);
        charge(charge);
        return charge;
    }

    final Reading read(Meter meter, long wait) {
        long capacity = meter.capacity();
        boolean whole = used() <= 0 || capacity == 0;
        long moreIn = whole ? 0 : timeUntil(Math.min(used(), capacity) - 1);
        return new Reading(meter, now, capacity - used(), wait, moreIn, whole ? 0 : timeUntil(0), null);
    }

    static BigInteger big(long value) {
        return BigInteger.valueOf(value);
    }

    final BigInteger scaled(long permits) {
        return big(permits).multiply(big(window));
    }

    final long permitsUp(BigInteger scaled) {
        BigInteger[] parts = scaled.divideAndRemainder(big(window));
        return parts[0].add(parts[1].signum() > 0 ? ONE : ZERO).longValueExact();
    }

    /** A level in permits times the window, which drains by the rate each microsecond. */
    private static final class Tank extends CounterModel {
        private BigInteger level = ZERO;
        private long rate = 1;
        private long grantedAt;

        Tank(long window, long now) {
            super(window, now);
        }

        private BigInteger levelAt(long time) {
            if (level.signum() < 0) {
                return time < grantedAt + window ? level : ZERO;
            }
            return level.subtract(big(time - now).multiply(big(rate))).max(ZERO);
        }

        @Override
        long usedAt(long time) {
            return permitsUp(levelAt(time));
        }

        @Override
        void moveTo(long time) {
            level = levelAt(time);
            if (level.signum() == 0) {
                refundable.clear();
            }
        }

        @Override
        void meet(Step step) {
            boolean charges = step.operation() != Operation.PEEK && step.operation() != Operation.REFUND;
            if (level.signum() == 0 || (charges && step.meter().amount() > 0)) {
                rate = Math.max(1, step.meter().amount());
            }
        }

        @Override
        void charge(Charge charge) {
            level = level.add(scaled(charge.amount));
        }

        @Override
        void refund(Charge charge, long amount) {
            if (!refundable.contains(charge)) {
                return;
            }
            if (level.signum() < 0) {
                level = charge.at >= grantedAt ? level.subtract(scaled(amount)) : level;
                return;
            }
            BigInteger notRefilled =
                    scaled(charge.amount).subtract(big(now - charge.at).multiply(big(rate)));
            BigInteger notAddedSince = level.subtract(charge.addedSince.multiply(big(window)));
            level = level.subtract(notRefilled
                    .max(notAddedSince)
                    .min(scaled(amount))
                    .min(level)
                    .max(ZERO));
        }

        @Override
        void grant(long amount) {
            level = level.subtract(scaled(amount));
            if (level.signum() <= 0) {
                level = scaled(permitsUp(level));
                grantedAt = now;
            }
        }

        @Override
        void empty() {
            level = ZERO;
        }
    }

    /** A count for every window there has been. */
    private static final class Windows extends CounterModel {
        private final Map<Long, Long> counts = new HashMap<>();
        private final boolean sliding;

        Windows(long window, long now, boolean sliding) {
            super(window, now);
            this.sliding = sliding;
        }

        private long before(long time) {
            return sliding ? Math.max(0, counts.getOrDefault(time / window - 1, 0L)) : 0;
        }

        @Override
        long usedAt(long time) {
            return counts.getOrDefault(time / window, 0L)
                    + permitsUp(big(before(time)).multiply(big(window - time % window)));
        }

        @Override
        void moveTo(long time) {}

        @Override
        void charge(Charge charge) {
            counts.merge(now / window, charge.amount, Long::sum);
        }

        @Override
        void refund(Charge charge, long amount) {
            if (refundable.contains(charge)) {
                counts.merge(charge.at / window, -amount, Long::sum);
            }
        }

        @Override
        void grant(long amount) {
            counts.merge(now / window, -amount, Long::sum);
        }

        @Override
        void empty() {
            counts.clear();
        }
    }

    /** One count, which lasts from a first use. */
    private static final class Trial extends CounterModel {
        private long count;
        private long end;

        Trial(long window, long now) {
            super(window, now);
        }

        @Override
        long usedAt(long time) {
            return time < end ? count : 0;
        }

        @Override
        void moveTo(long time) {}

        @Override
        boolean admit(Step step) {
            boolean uses = switch (step.operation()) {
                case TAKE, GRANT -> true;
                case RECORD, RAISE -> step.amount() > 0;
                default -> false;
            };
            if (now >= end && uses) {
                count = 0;
                end = now + (step.argument() > 0 ? Math.min(window, step.argument()) : window);
                refundable.clear();
            }
            return now < end;
        }

        @Override
        void charge(Charge charge) {
            count += charge.amount;
        }

        @Override
        void refund(Charge charge, long amount) {
            count -= refundable.contains(charge) ? amount : 0;
        }

        @Override
        void grant(long amount) {
            count -= amount;
        }

        @Override
        void empty() {
            end = now;
        }
    }

    /** What is owed for each instant, and what is left of a grant. */
    private static final class Log extends CounterModel {
        private final Map<Long, Long> weights = new TreeMap<>();
        private long credit;
        private long grantedAt;

        Log(long window, long now) {
            super(window, now);
        }

        @Override
        long usedAt(long time) {
            long sum = time < grantedAt + window ? -credit : 0;
            for (Map.Entry<Long, Long> entry : weights.entrySet()) {
                sum += time < entry.getKey() + window ? entry.getValue() : 0;
            }
            return sum;
        }

        @Override
        void moveTo(long time) {
            weights.keySet().removeIf(at -> time >= at + window);
            credit = time < grantedAt + window ? credit : 0;
            if (usedAt(time) == 0) {
                refundable.clear();
            }
        }

        @Override
        void charge(Charge charge) {
            long covered = Math.min(credit, charge.amount);
            credit -= covered;
            weights.merge(now, charge.amount - covered, Long::sum);
        }

        @Override
        void refund(Charge charge, long amount) {
            if (!refundable.contains(charge)) {
                return;
            }
            if (credit > 0) {
                credit += charge.at >= grantedAt ? amount : 0;
            } else {
                weights.computeIfPresent(charge.at, (at, weight) -> Math.max(0, weight - amount));
            }
        }

        @Override
        void grant(long amount) {
            long left = amount;
            for (Map.Entry<Long, Long> oldest : weights.entrySet()) {
                long forgiven = Math.min(left, oldest.getValue());
                oldest.setValue(oldest.getValue() - forgiven);
                left -= forgiven;
            }
            credit += left;
            grantedAt = now;
        }

        @Override
        void empty() {
            weights.clear();
            credit = 0;
        }
    }

    /** When each slot was last taken or renewed. */
    private static final class Holders extends CounterModel {
        private final Map<Long, Long> renewed = new HashMap<>();

        Holders(long window, long now) {
            super(window, now);
        }

        @Override
        long usedAt(long time) {
            return renewed.values().stream().filter(at -> time < at + window).count();
        }

        @Override
        long timeUntil(long level) {
            return 1_000_000;
        }

        @Override
        void moveTo(long time) {}

        @Override
        void charge(Charge charge) {
            renewed.put(charge.slot, now);
        }

        @Override
        void refund(Charge charge, long amount) {
            renewed.remove(charge.slot);
        }

        @Override
        void grant(long amount) {}

        @Override
        void empty() {
            renewed.clear();
        }
    }
}
