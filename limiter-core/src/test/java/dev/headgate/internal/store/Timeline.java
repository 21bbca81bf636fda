package dev.headgate.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.store.Step.Receipt;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One caller's story on a store, under a manual clock that starts at a midnight. */
public final class Timeline {
    /** Runs nothing, so that a local store forgets nothing. */
    public static final Ticker STILL = new Ticker() {
        @Override
        public long micros() {
            return 0;
        }

        @Override
        public Scheduled schedule(long delayMicros, Runnable task) {
            return () -> {};
        }
    };

    private static final Pattern SPAN = Pattern.compile("(\\d+)(us|ms|s|m|h|d)");

    private final Store store;
    private final AtomicLong clock;
    private final String key = UUID.randomUUID().toString();
    private final List<Receipt> receipts = new ArrayList<>();
    private final List<Receipt> reservations = new ArrayList<>();
    private long start;
    private Meter meter;
    private Outcome last;

    public Timeline(Store store, AtomicLong clock) {
        this.store = store;
        this.clock = clock;
        on("2027-01-01T00:00Z");
    }

    static long micros(String span) {
        Matcher parts = SPAN.matcher(span);
        assertThat(parts.matches()).as(span).isTrue();
        ChronoUnit unit = switch (parts.group(2)) {
            case "us" -> ChronoUnit.MICROS;
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "m" -> ChronoUnit.MINUTES;
            case "h" -> ChronoUnit.HOURS;
            default -> ChronoUnit.DAYS;
        };
        return Long.parseLong(parts.group(1)) * (unit.getDuration().toNanos() / 1_000);
    }

    public static Meter.Builder meter(Meter.Kind kind, long amount, String window) {
        return Meter.of("policy:" + kind + window, kind, amount, micros(window));
    }

    /** Naming another amount for the same kind and window is a change of plan. */
    Timeline limit(Meter.Kind kind, long amount, String window) {
        return limit(meter(kind, amount, window));
    }

    Timeline limit(Meter.Builder builder) {
        meter = builder.build();
        return this;
    }

    /** Moves the clock, and counts later times from there. */
    Timeline on(String dateTime) {
        start = Duration.between(Instant.EPOCH, OffsetDateTime.parse(dateTime).toInstant())
                        .toNanos()
                / 1_000;
        return at("0s");
    }

    Timeline at(String sinceStart) {
        clock.set(start + micros(sinceStart));
        return this;
    }

    Timeline after(long micros) {
        clock.addAndGet(micros);
        return this;
    }

    String key() {
        return key;
    }

    Outcome apply(Step... steps) {
        last = store.apply(List.of(steps)).join();
        for (Reading reading : last.readings()) {
            if (reading.receipt() != null) {
                receipts.add(reading.receipt());
                reservations.add(reading.reservation());
            }
        }
        return last;
    }

    Reading reading() {
        return last.readings().get(0);
    }

    private Timeline expect(boolean applied, Step step) {
        assertThat(apply(step).applied()).as("%s: %s", step, last).isEqualTo(applied);
        return this;
    }

    Timeline granted(long cost) {
        return granted(cost, cost);
    }

    Timeline granted(long cost, long need) {
        return expect(true, Step.take(meter, key, cost, need));
    }

    Timeline refused(long cost) {
        return refused(cost, cost);
    }

    Timeline refused(long cost, long need) {
        return expect(false, Step.take(meter, key, cost, need));
    }

    Timeline reserved(long cost) {
        return expect(true, Step.take(meter, key, cost).reserving());
    }

    /** Ends the reservation of a charge, which stays. */
    Timeline release(int charge) {
        return expect(true, Step.record(meter, key, 0).releasing(reservations.get(charge - 1)));
    }

    Timeline lockedOutFor(String span) {
        Reading.Lockout lockout = apply(Step.peek(meter, key)).readings().get(0).lockout();
        assertThat(lockout == null ? 0 : lockout.leftMicros()).isEqualTo(micros(span));
        return this;
    }

    Timeline slotGranted(long slot) {
        return expect(true, Step.takeSlot(meter, key, slot));
    }

    Timeline slotRefused(long slot) {
        return expect(false, Step.takeSlot(meter, key, slot));
    }

    Timeline renew(long slot) {
        return expect(true, Step.renewSlot(meter, key, slot));
    }

    Timeline record(long amount) {
        return expect(true, Step.record(meter, key, amount));
    }

    Timeline grant(long amount) {
        return expect(true, Step.grant(meter, key, amount));
    }

    Timeline raise(long level) {
        return expect(true, Step.raise(meter, key, level));
    }

    Timeline reset() {
        return expect(true, Step.reset(meter, key));
    }

    Timeline lease(long wanted, long floor, long share) {
        return expect(true, Step.lease(meter, key, wanted, floor, share));
    }

    /** Charges are counted from 1. */
    Timeline refund(int charge, long amount) {
        Step refund = Step.refund(meter, key, amount, receipts.get(charge - 1));
        Receipt reservation = reservations.get(charge - 1);
        return expect(true, reservation == null ? refund : refund.releasing(reservation));
    }

    Timeline free(long expected) {
        assertThat(apply(Step.peek(meter, key)).readings().get(0).free()).isEqualTo(expected);
        return this;
    }

    Timeline retryAfter(String span) {
        assertThat(reading().waitMicros()).isEqualTo(micros(span));
        return this;
    }

    Timeline forGood() {
        assertThat(reading().waitMicros()).isEqualTo(Reading.NEVER);
        return this;
    }

    Timeline moreIn(String span) {
        assertThat(reading().moreInMicros()).isEqualTo(micros(span));
        return this;
    }

    Timeline wholeIn(String span) {
        assertThat(reading().wholeInMicros()).isEqualTo(micros(span));
        return this;
    }
}
