package dev.headgate;

import dev.headgate.internal.store.MemoryStore;
import dev.headgate.internal.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a call down its {@link Shortcut}, if it has one. Null means that it has none, and nothing was done. */
final class Shortcuts {
    private final @Nullable MemoryStore store;
    private final Ledger ledger;
    private final Waitroom waitroom;
    private final Observers observers;

    Shortcuts(Store store, Ledger ledger, Waitroom waitroom, Observers observers) {
        this.store = store instanceof MemoryStore local ? local : null;
        this.ledger = ledger;
        this.waitroom = waitroom;
        this.observers = observers;
    }

    @Nullable
    Permit take(Rulebook rulebook, String policy, String key) {
        Tariff tariff = rulebook.tariff(policy);
        Shortcut[] bySource = of(rulebook, tariff);
        if (bySource == null) {
            return null;
        }
        return observers.any()
                ? take(bySource, tariff.keys().identify(key))
                : bySource[0].take(Identity.keyOf(tariff.keys().asFirstSource(key)));
    }

    @Nullable
    Permit take(Rulebook rulebook, List<Call.Part> parts) {
        Call.Part part = parts.get(0);
        if (store == null
                || parts.size() > 1
                || part.plan() != null
                || !part.cost().isEmpty()) {
            return null;
        }
        Tariff tariff = rulebook.tariff(part);
        Shortcut[] bySource = of(rulebook, tariff);
        if (bySource == null) {
            return null;
        }
        return take(bySource, tariff.keys().identify(part));
    }

    private Permit take(Shortcut[] bySource, Identity who) {
        Shortcut way = bySource[who.source()];
        Permit permit = way.take(who.key());
        if (observers.any()) {
            observers.decided(way.line(), who, permit.granted());
        }
        return permit;
    }

    private Shortcut @Nullable [] of(Rulebook rulebook, Tariff tariff) {
        Line line = tariff.plainLine();
        if (store == null || line == null || !waitroom.isEmpty()) {
            return null;
        }
        Shortcut[] bySource = tariff.shortcuts;
        if (bySource == null) {
            bySource = new Shortcut[line.meters().size()];
            for (int source = 0; source < bySource.length; source++) {
                bySource[source] = new Shortcut(store, ledger, rulebook, line, source);
            }
            tariff.shortcuts = bySource;
        }
        return bySource;
    }
}
