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
    private boolean scheduled;
    private boolean closed;

    DueBills(Ticker ticker, long delayMicros, Consumer<Bill> whenDue) {
        this.ticker = ticker;
        this.delayMicros = delayMicros;
        this.whenDue = whenDue;
    }

    /** One that is here already keeps its time. */
    void add(Bill bill) {
        Bill early = null;
        synchronized (this) {
            dueMicros.putIfAbsent(bill, ticker.micros() + delayMicros);
            if (closed || dueMicros.size() > MAX) {
                early = dueMicros.keySet().iterator().next();
                dueMicros.remove(early);
            } else if (!scheduled) {
                scheduled = true;
                ticker.schedule(delayMicros, this::handOver);
            }
        }
        if (early != null) {
            whenDue.accept(early);
        }
    }

    synchronized void remove(Bill bill) {
        dueMicros.remove(bill);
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
