package dev.headgate.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.internal.store.CounterModel.Charge;
import dev.headgate.internal.store.Meter.Kind;
import dev.headgate.internal.store.Step.Receipt;
import dev.headgate.internal.store.memory.MemoryStore;
import dev.headgate.internal.store.redis.ClockedRedis;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Java, Lua and a plain model give the same answers. {@code -Dheadgate.seeds=N} runs more histories. */
@Tag("slow")
class StorePropertyTest {
    private static final int SEEDS = Integer.getInteger("headgate.seeds", 200);
    private static final int CALLS = 120;
    private static final List<Kind> KINDS = List.copyOf(EnumSet.complementOf(EnumSet.of(Kind.LOCKOUT)));
    private static final long MAX_AMOUNT = 1_000_000_000_000_000L;
    private static final long MIN_WINDOW = 1_000;
    private static final long MAX_WINDOW = 366 * 86_400_000_000L;

    private static final ClockedRedis REDIS = new ClockedRedis();

    @AfterAll
    static void stop() {
        REDIS.close();
    }

    @Test
    void javaLuaAndTheModelAgree() {
        int refusals = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            refusals += new History(seed, true).run();
        }
        assertThat(refusals).isGreaterThan(SEEDS);
    }

    @Test
    void javaLuaAndTheModelAgreeOnLockouts() {
        int lockouts = 0;
        for (int seed = 0; seed < SEEDS / 2; seed++) {
            lockouts += new LockoutHistory(seed, REDIS).run();
        }
        assertThat(lockouts).isGreaterThan(SEEDS);
    }

    /** The model has no bounds, so it sits this one out. */
    @Test
    void javaAndLuaAgreeWhereDebtAndCreditSaturate() {
        int refusals = 0;
        for (int seed = 0; seed < SEEDS / 2; seed++) {
            refusals += new History(-1 - seed, false).run();
        }
        assertThat(refusals).isGreaterThan(SEEDS);
    }

    @Test
    void multiplyDivideIsExact() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 100_000; i++) {
            long a = between(random, 0, (1L << 53) - 1);
            long b = between(random, 0, MAX_AMOUNT);
            long c = between(random, 1, ExactMath.MAX_USED);
            BigInteger[] exact =
                    BigInteger.valueOf(a).multiply(BigInteger.valueOf(b)).divideAndRemainder(BigInteger.valueOf(c));
            long quotient = exact[0].min(BigInteger.valueOf(ExactMath.MAX_USED)).longValueExact();
            assertThat(new long[] {ExactMath.multiplyDivide(a, b, c), ExactMath.remainder(a, b, c, quotient)})
                    .as("%d * %d / %d", a, b, c)
                    .containsExactly(quotient, quotient == ExactMath.MAX_USED ? 0 : exact[1].longValueExact());
        }
    }

    /** Every order of magnitude is as likely as any other, and the ends are likelier. */
    private static long between(SplittableRandom random, long low, long high) {
        long span = high - low;
        return switch (random.nextInt(8)) {
            case 0 -> low + Math.min(span, random.nextInt(2));
            case 1 -> high - Math.min(span, random.nextInt(2));
            case 2, 3 -> low + random.nextLong(span + 1);
            default -> low + random.nextLong(Math.min(span, 1L << random.nextInt(54)) + 1);
        };
    }

    private record Paid(Receipt receipt, Charge charge) {}

    /** One counter, under any of three plans. */
    private record CounterName(List<Meter> plans, CounterModel model, List<Paid> paid) {
        Kind kind() {
            return plans.get(0).kind();
        }
    }

    private static final class History {
        private final int seed;
        private final boolean modelled;
        private final SplittableRandom random;
        private final String key;
        private final List<CounterName> counters = new ArrayList<>();
        private final Map<Meter, Long> volumes = new HashMap<>();
        private final Map<Step, Charge> refunded = new HashMap<>();
        private final List<String> calls = new ArrayList<>();
        private final MemoryStore local = new MemoryStore(REDIS.clock::get, Timeline.STILL, 100);

        History(int seed, boolean modelled) {
            this.seed = seed;
            this.modelled = modelled;
            this.random = new SplittableRandom(seed);
            this.key = "caller-" + seed;
            REDIS.clock.set(1_800_000_000_000_000L + random.nextLong(MAX_WINDOW));
            for (int i = random.nextInt(3); i >= 0; i--) {
                Kind kind = KINDS.get(random.nextInt(KINDS.size()));
                long window = between(random, MIN_WINDOW, MAX_WINDOW);
                long most = kind == Kind.SLOTS ? 6 : random.nextInt(3) == 0 && modelled ? 20 : MAX_AMOUNT;
                boolean firstUse = random.nextBoolean();
                List<Meter> plans = new ArrayList<>();
                for (int plan = 0; plan < 3; plan++) {
                    long amount = between(random, plan == 2 ? 0 : 1, most);
                    Meter.Builder meter = Meter.of("p:" + i, kind, amount, window);
                    plans.add((firstUse ? meter.startAtFirstUse() : meter)
                            .capacity(kind == Kind.BUCKET && random.nextBoolean() ? between(random, 1, most) : amount)
                            .build());
                }
                counters.add(
                        new CounterName(plans, CounterModel.of(plans.get(0), REDIS.clock.get()), new ArrayList<>()));
            }
        }

        /** Calls made at one instant are sent together, so that they also share script calls. */
        int run() {
            int refusals = 0;
            List<Outcome> expected = new ArrayList<>();
            List<CompletableFuture<Outcome>> sent = new ArrayList<>();
            for (int call = 1; call <= CALLS; call++) {
                List<CounterName> chosen = new ArrayList<>(counters);
                while (chosen.size() > 1 && random.nextBoolean()) {
                    chosen.remove(random.nextInt(chosen.size()));
                }
                int sort = random.nextInt(10);
                List<Step> steps =
                        chosen.stream().map(counter -> step(counter, sort)).toList();
                calls.add(REDIS.clock.get() + " " + steps);
                Outcome outcome = local.applyNow(steps);
                follow(chosen, steps, outcome);
                refusals += outcome.applied() ? 0 : 1;
                expected.add(outcome);
                sent.add(REDIS.applyAlone(steps));
                // The first call after the clock has jumped may be sent again, and must not be overtaken.
                sent.get(0).join();
                if (call == CALLS || random.nextInt(3) == 0) {
                    for (int i = 0; i < sent.size(); i++) {
                        assertThat(sent.get(i).join()).as(this::story).isEqualTo(expected.get(i));
                    }
                    sent.clear();
                    expected.clear();
                    REDIS.clock.addAndGet(pause(outcome.readings().get(0)));
                }
            }
            return refusals;
        }

        private String story() {
            return "seed " + seed + "\n" + String.join("\n", calls);
        }

        private long pause(Reading reading) {
            long window = reading.meter().windowMicros();
            long edge = switch (random.nextInt(12)) {
                case 0 -> reading.waitMicros();
                case 1 -> reading.moreInMicros();
                case 2 -> reading.wholeInMicros();
                case 3 -> window - REDIS.clock.get() % window;
                case 4 -> window;
                default -> between(random, 0, window / 4);
            };
            return Math.max(0, Math.min(2 * MAX_WINDOW, edge) - random.nextInt(2));
        }

        private Step step(CounterName counter, int sort) {
            Meter meter = counter.plans().get(Math.max(0, random.nextInt(12) - 9));
            boolean slots = counter.kind() == Kind.SLOTS;
            long slot = new SplittableRandom(random.nextInt(8)).nextLong();
            long amount = amount(counter, meter);
            if (sort < 5) {
                long need = random.nextInt(4) > 0 ? amount : random.nextInt(3) - between(random, 0, meter.capacity());
                return slots ? Step.takeSlot(meter, key, slot) : Step.take(meter, key, amount, need);
            }
            if (sort == 5 || (sort == 6 && slots)) {
                return Step.peek(meter, key);
            }
            if (sort == 6) {
                return Step.lease(meter, key, amount, between(random, 0, amount), between(random, 1, 8));
            }
            int adjustment = random.nextInt(20);
            if (adjustment < 10 && !counter.paid().isEmpty()) {
                int age = (int) between(random, 1, counter.paid().size());
                Paid paid = counter.paid().remove(counter.paid().size() - age);
                Step refund = Step.refund(
                        meter, key, between(random, 1, paid.receipt().amount()), paid.receipt());
                refunded.put(refund, paid.charge());
                return refund;
            }
            if (adjustment < 14) {
                long lasting = meter.startsAtFirstUse() ? between(random, 0, 2 * meter.windowMicros()) : 0;
                return slots
                        ? Step.renewSlot(meter, key, slot)
                        : Step.record(meter, key, amount).lasting(lasting);
            }
            if (adjustment < 17 || (slots && adjustment < 19)) {
                return Step.grant(meter, key, amount);
            }
            return adjustment < 19 ? Step.raise(meter, key, amount) : Step.reset(meter, key);
        }

        /** With the model, a counter's whole turnover stays below the bound at which the counters saturate. */
        private long amount(CounterName counter, Meter meter) {
            long most = Math.min(MAX_AMOUNT, meter.capacity() + meter.capacity() / 4 + 1);
            if (!modelled) {
                return random.nextBoolean() ? MAX_AMOUNT : between(random, 0, most);
            }
            long room = ExactMath.MAX_USED / 2
                    - volumes.getOrDefault(counter.plans().get(0), 0L);
            long amount = between(random, 0, Math.min(most, room));
            volumes.merge(counter.plans().get(0), amount, Long::sum);
            return amount;
        }

        private void follow(List<CounterName> chosen, List<Step> steps, Outcome outcome) {
            long[] waits = new long[steps.size()];
            boolean fits = true;
            for (int i = 0; modelled && i < waits.length; i++) {
                waits[i] = chosen.get(i).model().check(steps.get(i), REDIS.clock.get());
                fits &= waits[i] == 0;
            }
            for (int i = 0; i < waits.length; i++) {
                Reading reading = outcome.readings().get(i);
                Step step = steps.get(i);
                CounterModel model = chosen.get(i).model();
                Charge charge = modelled && fits ? model.apply(step, refunded.get(step)) : null;
                if (reading.receipt() != null) {
                    chosen.get(i).paid().add(new Paid(reading.receipt(), charge));
                }
                if (modelled) {
                    long charged =
                            reading.receipt() == null ? 0 : reading.receipt().amount();
                    assertThat(List.of(outcome.applied(), charged, reading.withReceipt(null)))
                            .as(this::story)
                            .isEqualTo(List.of(
                                    fits, charge == null ? 0 : charge.amount, model.read(step.meter(), waits[i])));
                }
            }
        }
    }
}
