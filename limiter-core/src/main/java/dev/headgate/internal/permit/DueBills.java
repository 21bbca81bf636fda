package dev.headgate.internal.permit;

import dev.headgate.internal.concurrent.Ticker;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Bills that are each due a fixed time after they were added, on one timer. The oldest is due at once if there are too many. */
final class DueBills {
    private static final int MAX = 100_000;
    private static final long LEAST_DELAY_MICROS = 1_000;

    private final Ticker ticker;
    private final long delayMicros;
    private final Consumer<Bill> whenDue;
    private final Map<Bill, Long> dueMicros = new LinkedHashMap<>();
    private long weight;
    private boolean scheduled;
    private boolean closed;

    DueBills(Ticker ticker, long delayMicros, Consumer<Bill> whenDue) {
        this.ticker = ticker;
        this.delayMicros = delayMicros;
        this.whenDue = whenDue;
    }

    /** One that is here already keeps its time. */
    void add(Bill bill) {
        List<Bill> early = List.of();
        synchronized (this) {
            weight += dueMicros.putIfAbsent(bill, ticker.micros() + delayMicros) == null
                    ? bill.call.who().weight()
                    : 0;
            while (!dueMicros.isEmpty() && (closed || weight > MAX)) {
                Bill oldest = dueMicros.keySet().iterator().next();
                remove(oldest);
                early = early.isEmpty() ? new ArrayList<>() : early;
                early.add(oldest);
            }
            if (!scheduled && !closed) {
                scheduled = true;
                ticker.schedule(delayMicros, this::handOver);
            }
        }
        early.forEach(whenDue);
    }

    synchronized void remove(Bill bill) {
        weight -= dueMicros.remove(bill) == null ? 0 : bill.call.who().weight();
    }

    private void handOver() {
        List<Bill> due = new ArrayList<>();
        synchronized (this) {
            long now = ticker.micros();
            scheduled = false;
            for (Iterator<Map.Entry<Bill, Long>> all = dueMicros.entrySet().iterator(); all.hasNext() && !scheduled; ) {
                Map.Entry<Bill, Long> next = all.next();
                scheduled = !closed && next.getValue() > now;
                if (scheduled) {
                    ticker.schedule(Math.max(LEAST_DELAY_MICROS, next.getValue() - now), this::handOver);
                } else {
                    due.add(next.getKey());
                    weight -= next.getKey().call.who().weight();
                    all.remove();
                }
            }
        }
        due.forEach(whenDue);
    }

    /** Makes all of them due now, and each later one as it comes. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        handOver();
    }
}
