package dev.headgate.internal.queue;

import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call that may wait. What changes in it is guarded by the {@link WaitQueues}. */
final class Waiter {
    private static final int DEFAULT_QUEUE_SIZE = 1_000;

    final ResolvedCall call;
    final CompletableFuture<Permit> result = new CompletableFuture<>();

    /** Its place among all arrivals, which it keeps if it moves to another queue. */
    final long arrival;

    /** On the waiting clock. */
    final long deadline;

    /** Whether the caller named the longest wait, and so waits for policies that have no queue too. */
    final boolean chosenWait;

    @Nullable
    WaitQueue queue;

    Ticker.@Nullable Scheduled timeout;

    /** The store has been asked on its behalf, so the answer and not the clock decides what becomes of it. */
    boolean asking;

    Waiter(ResolvedCall call, long arrival, long deadline, boolean chosenWait) {
        this.call = call;
        this.arrival = arrival;
        this.deadline = deadline;
        this.chosenWait = chosenWait;
    }

    boolean waitsFor(Charge charge) {
        return chosenWait || charge.limit().policy().queue().isPresent();
    }

    /** Its charges, for a store that must know how long it would wait before it locks the key out. */
    List<Charge> chargesWaitingUpTo(long micros) {
        List<Charge> charges = call.charges();
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            if (charge.step().meter().lockout() != null && waitsFor(charge)) {
                charges = new ArrayList<>(charges);
                charges.set(i, charge.with(charge.step().waitingUpTo(micros)));
            }
        }
        return charges;
    }

    static int queueSize(Charge charge) {
        return charge.limit().policy().queue().map(Policy.Queue::size).orElse(DEFAULT_QUEUE_SIZE);
    }
}
