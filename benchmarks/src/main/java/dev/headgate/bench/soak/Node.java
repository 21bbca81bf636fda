package dev.headgate.bench.soak;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Permit;
import dev.headgate.Policy;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One node's process. It makes calls until SIGTERM, closes its limiter, and prints its {@link Ledger}. */
final class Node {
    static final int NODES = 3;
    static final String POLICY = "budget";
    static final String READY = "ready";

    /** Neither limit is ever reached, and the bucket refills less than one token in a run. */
    private static final Policy BUDGET = Policy.named(POLICY)
            .limit("window", Limit.parse("1000000000000 tokens/year"))
            .limit("bucket", Limit.parse("1000 tokens/8760h burst 1000000000000"))
            .build();

    private static final int CALLERS = 16;
    private static final int LONGEST_CALL_MILLIS = 200;

    private final Limiter limiter;
    private final Ledger ledger = new Ledger();
    private final List<Thread> callers = new ArrayList<>();
    private volatile boolean stopping;
    private volatile boolean failed;

    private Node(Limiter limiter) {
        this.limiter = limiter;
    }

    static LimiterBuilder limiter(Path redissonFile) {
        return Limiter.builder().redisConfig(redissonFile).nodes(NODES).policy(BUDGET);
    }

    static String customer(int number) {
        return "customer-" + number;
    }

    /** Takes Redisson's file and a seed. */
    public static void main(String[] arguments) throws IOException {
        Node node = new Node(limiter(Path.of(arguments[0])).build());
        SplittableRandom seeds = new SplittableRandom(Long.parseLong(arguments[1]));
        for (int i = 0; i < CALLERS; i++) {
            SplittableRandom random = seeds.split();
            node.callers.add(new Thread(() -> node.callUntilStopped(random), "caller-" + i));
        }
        node.callers.forEach(Thread::start);
        Runtime.getRuntime().addShutdownHook(new Thread(node::stop));
        System.out.println(READY);
        // The input ends only if the soak has died, which its nodes must not outlive.
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(1);
    }

    private void callUntilStopped(SplittableRandom random) {
        try {
            while (!stopping) {
                call(random);
            }
        } catch (InterruptedException | RuntimeException e) {
            failed = true;
            throw new IllegalStateException("a caller failed", e);
        }
    }

    private void call(SplittableRandom random) throws InterruptedException {
        int customer = random.nextInt(Ledger.CUSTOMERS);
        long estimate = random.nextLong(100, 1_000);
        int millis = random.nextInt(LONGEST_CALL_MILLIS);
        int ending = random.nextInt(10);
        long settled = ending < 5 ? random.nextLong(estimate) : estimate + random.nextLong(1, 500);
        Permit permit;
        try {
            permit = limiter.tryAcquire(Call.to(POLICY, customer(customer)).withEstimate(Cost.of("tokens", estimate)));
        } catch (IllegalStateException e) {
            if (stopping) {
                return;
            }
            throw e;
        }
        try (permit) {
            Thread.sleep(millis);
            long cost = estimate;
            if (!permit.granted()) {
                cost = 0;
            } else if (ending < 7) {
                permit.settle(Cost.of("tokens", settled));
                cost = settled;
            } else if (ending < 9) {
                permit.refund();
                cost = 0;
            }
            ledger.note(customer, cost, permit);
        }
    }

    /** The limiter is closed first, while calls are still running, as it is when a server shuts down. */
    private void stop() {
        stopping = true;
        limiter.close();
        try {
            for (Thread caller : callers) {
                caller.join();
            }
            if (!failed) {
                System.out.println(ledger.line());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
