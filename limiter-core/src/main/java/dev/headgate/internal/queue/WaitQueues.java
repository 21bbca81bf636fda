package dev.headgate.internal.queue;

import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import dev.headgate.internal.permit.Blocks;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait on this node, in a queue for each policy and caller that holds some up.
 *
 * <p>Only the head of a queue asks the store, and nothing passes a queue that holds up a counter it needs, so a large
 * cost is not starved. A waiter holds nothing while it waits. If it is granted and can no longer be told, it is refunded.
 *
 * <p>One lock guards the bookkeeping. The store is asked, and results are completed, outside it.
 */
public final class WaitQueues {
    /** Other nodes free slots and reset counters without telling this one, so a head looks at least this often. */
    private static final long MAX_POLL_MICROS = 1_000_000;

    private static final long FIRST_POLL_MICROS = 10_000;

    private final PermitIssuer issuer;
    private final Ticker ticker;
    private final boolean shared;
    private final Semaphore places;
    private final PermitDelivery delivery;
    private final Map<Charge.Holder, WaitQueue> queues = new ConcurrentHashMap<>();
    private final Map<String, Integer> lengths = new ConcurrentHashMap<>();
    private long arrivals;
    private boolean closed;

    public WaitQueues(PermitIssuer issuer, Ticker ticker, boolean shared, int capacity) {
        this.issuer = issuer;
        this.ticker = ticker;
        this.shared = shared;
        this.places = new Semaphore(capacity);
        this.delivery = new PermitDelivery(ticker, places);
    }

    /** Whether no call is in a queue. */
    public boolean isEmpty() {
        return queues.isEmpty();
    }

    /** The number of calls in each policy's queues. */
    public Map<String, Integer> lengths() {
        return Map.copyOf(lengths);
    }

    public int length(String policy) {
        return lengths.getOrDefault(policy, 0);
    }

    /** The refusal of a call that will not wait and would pass others that do, else null. */
    public @Nullable DecidedPermit refusalBehindQueue(ResolvedCall call) {
        if (queues.isEmpty() || call.charges().stream().noneMatch(charge -> queues.containsKey(charge.holder()))) {
            return null;
        }
        DecidedPermit refusal;
        synchronized (this) {
            Charge held = heldUp(call, arrivals);
            refusal = held == null ? null : queue(held).refusal(call, ticker.micros());
        }
        return refusal == null ? null : issuer.conclude(refusal);
    }

    public CompletableFuture<Permit> enter(ResolvedCall call, long maxWaitMicros, boolean chosenWait) {
        Waiter waiter;
        Charge held;
        DecidedPermit refusal;
        synchronized (this) {
            waiter = new Waiter(call, arrivals++, ticker.micros() + maxWaitMicros, chosenWait);
            held = heldUp(call, waiter.arrival);
            refusal = held == null ? null : joinOrRefuse(waiter, held);
        }
        Futures.onEnd(waiter.result, (told, cancelled) -> leave(waiter));
        if (refusal != null) {
            waiter.result.complete(issuer.conclude(refusal));
        } else if (held == null) {
            Futures.onSuccess(
                    issuer.askOrRefuse(waiter.chargesWaitingUpTo(maxWaitMicros)), outcome -> answer(waiter, outcome));
        }
        return waiter.result;
    }

    /** The charge for which an earlier call is already waiting, unless waiting could never help this one. */
    private @Nullable Charge heldUp(ResolvedCall call, long arrival) {
        Charge held = null;
        for (Charge charge : call.charges()) {
            if (Math.max(1, charge.step().need()) > charge.step().meter().capacity()) {
                return null;
            }
            WaitQueue queue = queues.get(charge.holder());
            held = held == null && queue != null && queue.holdsUp(charge, arrival) ? charge : held;
        }
        return held;
    }

    private WaitQueue queue(Charge charge) {
        WaitQueue queue = queues.get(charge.holder());
        return queue != null ? queue : new WaitQueue(charge.holder());
    }

    private @Nullable DecidedPermit joinOrRefuse(Waiter waiter, Charge held) {
        WaitQueue queue = queue(held);
        return waiter.waitsFor(held) && join(waiter, held, queue) ? null : queue.refusal(waiter.call, ticker.micros());
    }

    private boolean join(Waiter waiter, Charge charge, WaitQueue queue) {
        long now = ticker.micros();
        if (closed
                || waiter.result.isDone()
                || queue.size() >= Waiter.queueSize(charge)
                || Math.max(1, queue.forecast(waiter.call, now)) > waiter.deadline - now
                || !places.tryAcquire()) {
            return false;
        }
        queues.put(queue.holder, queue);
        queue.add(waiter);
        lengths.merge(queue.holder.policy(), 1, Integer::sum);
        waiter.queue = queue;
        waiter.timeout = ticker.schedule(waiter.deadline - now + 1, () -> expire(waiter));
        return true;
    }

    private void remove(Waiter waiter) {
        WaitQueue queue = waiter.queue;
        cancel(waiter.timeout);
        if (queue != null) {
            waiter.queue = null;
            queue.remove(waiter);
            lengths.computeIfPresent(queue.holder.policy(), (policy, length) -> length == 1 ? null : length - 1);
            places.release();
            if (queue.size() == 0) {
                queues.remove(queue.holder, queue);
                cancel(queue.timer);
            }
        }
    }

    private static void cancel(Ticker.@Nullable Scheduled timer) {
        if (timer != null) {
            timer.cancel();
        }
    }

    /** Acts on the store's answer for a call that is in no queue. */
    private void answer(Waiter waiter, Outcome outcome) {
        Charge blocker = outcome.applied() ? null : blocker(waiter, outcome);
        WaitQueue joined = null;
        if (blocker != null) {
            synchronized (this) {
                WaitQueue queue = queue(blocker);
                queue.see(waiter.call.charges(), outcome, ticker.micros());
                joined = join(waiter, blocker, queue) ? queue : null;
                blocker = joined != null && waiter.equals(queue.head()) ? blocker : null;
            }
        }
        if (joined == null) {
            delivery.give(waiter, issuer.conclude(waiter.call, outcome));
        } else if (blocker != null) {
            // Room may have been made between the answer and the joining, with nobody there to be woken.
            serve(joined);
        }
    }

    /** The charge that holds a refused call up for longest, or null if the call cannot wait for all that do. */
    private @Nullable Charge blocker(Waiter waiter, Outcome outcome) {
        Charge blocker = null;
        long longest = 0;
        for (int i = 0; i < outcome.readings().size(); i++) {
            Charge charge = waiter.call.charges().get(i);
            Reading reading = outcome.readings().get(i);
            long wait = reading.waitMicros();
            boolean tooLong = !charge.isSlot()
                    && reading.cause() != Reading.Cause.RESERVED
                    && wait > waiter.deadline - ticker.micros();
            if (wait > 0
                    && (wait == Reading.NEVER
                            || reading.lockout() != null
                            || reading.cause() == Reading.Cause.UNKNOWN_PLAN
                            || tooLong
                            || !waiter.waitsFor(charge))) {
                return null;
            }
            blocker = wait > longest ? charge : blocker;
            longest = Math.max(longest, wait);
        }
        return blocker;
    }

    /** Wakes the queue, if any, that this node has just made room for. */
    public void wake(Charge freed) {
        WaitQueue queue = queues.isEmpty() ? null : queues.get(freed.holder());
        if (queue != null) {
            serve(queue);
        }
    }

    /** Asks for one head after another, in a loop while answers come at once, until one has to wait. */
    private void serve(WaitQueue queue) {
        synchronized (this) {
            queue.woken = true;
            if (queue.busy) {
                return;
            }
            queue.busy = true;
        }
        resume(queue);
    }

    private void resume(WaitQueue queue) {
        for (Waiter head = nextToAsk(queue); head != null; head = nextToAsk(queue)) {
            if (isBlocked(queue, head) || givesWay(queue, head)) {
                continue;
            }
            Waiter asked = head;
            // A call that has waited starts no lock-out: what it ran out of is its time in the queue.
            CompletableFuture<Outcome> reply = issuer.askOrRefuse(Pacing.ahead(head.chargesWaitingUpTo(Reading.NEVER)));
            if (!reply.isDone()) {
                Futures.onSuccess(reply, outcome -> {
                    if (answerHead(queue, asked, outcome)) {
                        resume(queue);
                    }
                });
                return;
            }
            if (!answerHead(queue, head, reply.join())) {
                return;
            }
        }
    }

    private synchronized @Nullable Waiter nextToAsk(WaitQueue queue) {
        Waiter head = queue.woken ? queue.head() : null;
        queue.woken = false;
        queue.busy = head != null;
        if (head != null) {
            cancel(queue.timer);
            head.asking = true;
        }
        return head;
    }

    /** Refuses a head that was blocked while it waited. */
    private boolean isBlocked(WaitQueue queue, Waiter head) {
        DecidedPermit refusal = Blocks.refusal(head.call.rules(), head.call.charges());
        if (refusal == null) {
            return false;
        }
        synchronized (this) {
            head.asking = false;
            queue.woken = true;
            remove(head);
        }
        head.result.complete(refusal);
        return true;
    }

    /** Moves a head into another queue, if an earlier call waits there for a counter that the head needs too. */
    private boolean givesWay(WaitQueue queue, Waiter head) {
        DecidedPermit refusal;
        synchronized (this) {
            Charge held = heldUp(head.call, head.arrival);
            if (held == null) {
                return false;
            }
            head.asking = false;
            queue.woken = true;
            remove(head);
            refusal = joinOrRefuse(head, held);
        }
        if (refusal != null) {
            head.result.complete(issuer.conclude(refusal));
        }
        return true;
    }

    /** Returns false if the head has booked its turn, at which the queue will be resumed. */
    private boolean answerHead(WaitQueue queue, Waiter head, Outcome outcome) {
        List<Charge> charges = head.call.charges();
        long turn = outcome.applied() ? Pacing.untilBookedTurn(charges, outcome) : 0;
        Charge blocker = outcome.applied() ? null : blocker(head, outcome);
        boolean booked;
        synchronized (this) {
            queue.see(charges, outcome, ticker.micros());
            boolean present = head.queue != null;
            booked = present && turn > 0 && turn <= head.deadline - ticker.micros();
            head.asking = booked;
            if (present
                    && blocker != null
                    && blocker.holder().equals(queue.holder)
                    && ticker.micros() < head.deadline) {
                queue.timer = ticker.schedule(nextLook(queue, charges, outcome), () -> serve(queue));
                return true;
            }
            queue.woken = true;
            queue.misses = 0;
            if (booked) {
                queue.book(head);
            } else {
                remove(head);
            }
        }
        if (booked) {
            awaitTurn(queue, head, issuer.conclude(head.call, outcome), turn);
        } else if (turn > 0) {
            issuer.conclude(head.call, outcome).refund();
            head.result.complete(refusal(head, queue));
        } else {
            answer(head, outcome);
        }
        return !booked;
    }

    private long nextLook(WaitQueue queue, List<Charge> charges, Outcome outcome) {
        long wait = 0;
        for (int i = 0; i < charges.size(); i++) {
            wait = Math.max(
                    wait,
                    charges.get(i).isSlot() ? 0 : outcome.readings().get(i).waitMicros());
        }
        if (wait == 0) {
            wait = shared ? FIRST_POLL_MICROS << Math.min(queue.misses++, 10) : MAX_POLL_MICROS;
        }
        return shared ? Math.min(wait, MAX_POLL_MICROS) : wait;
    }

    private void awaitTurn(WaitQueue queue, Waiter head, DecidedPermit granted, long turn) {
        PermitDelivery.refundIfUnused(head, granted);
        ticker.schedule(turn, () -> {
            synchronized (this) {
                remove(head);
            }
            delivery.give(head, PermitDelivery.unlessBlocked(head, granted));
            resume(queue);
        });
    }

    private void expire(Waiter waiter) {
        WaitQueue queue;
        synchronized (this) {
            queue = waiter.asking ? null : waiter.queue;
        }
        if (queue != null) {
            leave(waiter);
            waiter.result.complete(issuer.conclude(refusal(waiter, queue)));
        }
    }

    private synchronized DecidedPermit refusal(Waiter waiter, WaitQueue queue) {
        return queue.refusal(waiter.call, ticker.micros());
    }

    private void leave(Waiter waiter) {
        WaitQueue headed;
        synchronized (this) {
            headed = waiter.queue != null && waiter.equals(waiter.queue.head()) ? waiter.queue : null;
            remove(waiter);
        }
        if (headed != null) {
            serve(headed);
        }
    }

    /** Refuses all that wait. */
    public void close() {
        List<Runnable> refusals = new ArrayList<>();
        synchronized (this) {
            closed = true;
            for (WaitQueue queue : queues.values()) {
                for (Waiter waiter : queue.waiters()) {
                    remove(waiter);
                    refusals.add(() -> waiter.result.complete(refusal(waiter, queue)));
                }
            }
        }
        refusals.forEach(Runnable::run);
        delivery.close();
    }
}
