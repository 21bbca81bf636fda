package dev.headgate.bench.soak;

import dev.headgate.Permit;
import java.util.Arrays;
import java.util.stream.Collectors;

/** What the calls really cost, as their callers know it. */
final class Ledger {
    static final int CUSTOMERS = 20;
    static final String LINE_START = "ledger ";

    private static final int CALLS = CUSTOMERS;
    private static final int DEGRADED = CUSTOMERS + 1;
    private static final int REFUSED = CUSTOMERS + 2;

    /** Each customer's tokens, and then the counts. */
    private final long[] sums = new long[REFUSED + 1];

    synchronized void note(int customer, long tokens, Permit permit) {
        sums[customer] += tokens;
        sums[CALLS]++;
        sums[DEGRADED] += permit.degraded() ? 1 : 0;
        sums[REFUSED] += permit.granted() ? 0 : 1;
    }

    synchronized String line() {
        return Arrays.stream(sums).mapToObj(Long::toString).collect(Collectors.joining(" ", LINE_START, ""));
    }

    /** Adds another ledger's {@link #line}. */
    synchronized void add(String line) {
        String[] numbers = line.substring(LINE_START.length()).split(" ", -1);
        for (int i = 0; i < sums.length; i++) {
            sums[i] += Long.parseLong(numbers[i]);
        }
    }

    synchronized long tokens(int customer) {
        return sums[customer];
    }

    synchronized long calls() {
        return sums[CALLS];
    }

    synchronized long degraded() {
        return sums[DEGRADED];
    }

    synchronized long refused() {
        return sums[REFUSED];
    }
}
