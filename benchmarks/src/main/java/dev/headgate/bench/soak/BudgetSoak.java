package dev.headgate.bench.soak;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Runs nodes through a seeded series of faults, and compares what Redis then holds with what their calls cost. */
final class BudgetSoak {
    private static final int DEFAULT_SECONDS = 120;

    /** The bucket takes longer than this to refill one token. */
    private static final int MAX_SECONDS = 6 * 3_600;

    /** Longer than a node waits for a reply, so that it has dealt with the last fault before it is stopped. */
    private static final long QUIET_MILLIS = 12_000;

    private enum Fault {
        STALL,
        FAILOVER,
        MAXMEMORY,
        SIGTERM
    }

    /** Of one limit, over all customers. */
    private record Balance(long cost, long over, long under, long reserved) {
        Balance plus(Balance other) {
            return new Balance(cost + other.cost, over + other.over, under + other.under, reserved + other.reserved);
        }
    }

    private final Servers servers;
    private final Fleet fleet;
    private final Random random;
    private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);

    private BudgetSoak(Servers servers, Fleet fleet, long seed) {
        this.servers = servers;
        this.fleet = fleet;
        this.random = new Random(seed);
    }

    /** Exits with 0 if the charges are right, 1 if they are not or the run failed, and 2 for bad arguments. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        long seed = new Random().nextInt(1_000_000);
        long seconds = DEFAULT_SECONDS;
        for (int i = 0; i < arguments.length; i += 2) {
            long value = i + 1 < arguments.length && arguments[i + 1].matches("\\d{1,18}")
                    ? Long.parseLong(arguments[i + 1])
                    : -1;
            if (arguments[i].equals("--seed") && value >= 0) {
                seed = value;
            } else if (arguments[i].equals("--seconds") && value >= 1 && value <= MAX_SECONDS) {
                seconds = value;
            } else {
                System.err.println("usage: scripts/soak [--seed N] [--seconds 1.." + MAX_SECONDS + "]");
                System.exit(2);
            }
        }
        System.exit(run(seed, seconds) ? 0 : 1);
    }

    private static boolean run(long seed, long seconds) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(Path.of("benchmarks", "target"), "soak-" + seed + "-");
        System.out.printf("Seed %d, %d s of faults. The nodes' logs are in %s%n", seed, seconds, folder);
        Path file = folder.resolve("redisson.yaml");
        Year year = Year.now(ZoneOffset.UTC);
        try (Servers servers = new Servers();
                Fleet fleet = new Fleet(folder, file, new SplittableRandom(seed))) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                fleet.close();
                servers.close();
            }));
            servers.monitor();
            Files.writeString(file, servers.redissonFile());
            BudgetSoak soak = new BudgetSoak(servers, fleet, seed);
            soak.drive(seconds);
            if (!year.equals(Year.now(ZoneOffset.UTC))) {
                throw new IllegalStateException("the yearly window ended during the run; run it again");
            }
            return soak.report(balances(file, fleet.ledger()));
        }
    }

    /** Each round has every fault once, in a random order. The last round is finished. */
    private void drive(long seconds) throws IOException, InterruptedException {
        for (int i = 0; i < Node.NODES; i++) {
            fleet.start();
        }
        long endNanos = System.nanoTime() + Duration.ofSeconds(seconds).toNanos();
        List<Fault> round = new ArrayList<>(List.of(Fault.values()));
        while (System.nanoTime() - endNanos < 0) {
            Collections.shuffle(round, random);
            for (Fault fault : round) {
                Thread.sleep(random.nextInt(1_000, 3_000));
                System.out.printf("%tT %s%n", LocalTime.now(ZoneId.systemDefault()), fault);
                cause(fault);
                faults.merge(fault, 1, Integer::sum);
            }
        }
        Thread.sleep(QUIET_MILLIS);
        for (int i = 0; i < Node.NODES; i++) {
            fleet.terminate(0);
        }
    }

    private void cause(Fault fault) throws IOException, InterruptedException {
        switch (fault) {
            case STALL -> servers.stall(random.nextInt(150, 2_500));
            case FAILOVER -> servers.failOver();
            case MAXMEMORY -> {
                for (int flaps = random.nextInt(3, 8); flaps > 0; flaps--) {
                    servers.beFull(random.nextInt(50, 500));
                    Thread.sleep(random.nextInt(50, 500));
                }
            }
            case SIGTERM -> {
                fleet.terminate(random.nextInt(Node.NODES));
                fleet.start();
            }
        }
    }

    private static Map<String, Balance> balances(Path file, Ledger ledger) {
        Map<String, Balance> balances = new TreeMap<>();
        try (Limiter reader =
                Node.limiter(file).redisTimeout(Duration.ofSeconds(10)).build()) {
            // Only Redis's own figures count, and not what a node guesses while it has not joined.
            Servers.until("the reader's connection", () -> {
                try (Permit permit = reader.tryAcquire(Node.POLICY, "reader")) {
                    return !permit.degraded();
                }
            });
            for (int customer = 0; customer < Ledger.CUSTOMERS; customer++) {
                long cost = ledger.tokens(customer);
                for (Usage usage : reader.usage(Node.POLICY, Node.customer(customer))) {
                    long excess = usage.used() - cost;
                    balances.merge(
                            usage.name(),
                            new Balance(cost, Math.max(0, excess), Math.max(0, -excess), usage.reserved()),
                            Balance::plus);
                }
            }
        }
        return balances;
    }

    private boolean report(Map<String, Balance> balances) throws IOException {
        Ledger ledger = fleet.ledger();
        System.out.printf(
                "%nCalls: %,d, of which %,d were decided without Redis and %,d refused%nFaults: %s%n%n",
                ledger.calls(), ledger.degraded(), ledger.refused(), faults);
        System.out.println("| Limit | Real cost | Charged too much | Charged too little | Still reserved |");
        System.out.println("|---|---|---|---|---|");
        balances.forEach((name, sum) -> System.out.printf(
                "| %s | %,d | %,d | %,d | %,d |%n", name, sum.cost(), sum.over(), sum.under(), sum.reserved()));
        List<String> losses = fleet.losses();
        System.out.printf("%nLines that the nodes logged about lost amounts: %d%n", losses.size());
        losses.forEach(System.out::println);
        boolean right = ledger.calls() > ledger.refused()
                && balances.size() == 2
                && balances.values().stream().allMatch(sum -> sum.over() == 0 && sum.under() == 0);
        System.out.println(right ? "PASS: what is charged is what the calls cost" : "FAIL: the charges differ");
        return right;
    }
}
