package dev.headgate.internal.store.outage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.internal.store.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The ledgers of a bounded number of counters. One with anything outstanding is kept beside those. */
final class Ledgers {
    private final Map<Ledger.Name, Ledger> owing = new ConcurrentHashMap<>();
    private final Cache<Ledger.Name, Ledger> recent;

    Ledgers(int maxKeys) {
        this.recent = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .build();
    }

    Ledger of(Step step) {
        Ledger.Name name = new Ledger.Name(step.meter().id(), step.key());
        Ledger found = owing.get(name);
        return found != null ? found : recent.get(name, absent -> new Ledger(name, owing));
    }

    List<Ledger> of(List<Step> steps) {
        List<Ledger> ledgers = new ArrayList<>(steps.size());
        for (Step step : steps) {
            ledgers.add(of(step));
        }
        return ledgers;
    }

    void clear() {
        recent.invalidateAll();
        owing.clear();
    }
}
