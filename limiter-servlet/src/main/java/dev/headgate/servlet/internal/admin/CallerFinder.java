package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caller whom a request to the admin API names, by key or by the id under which they were shown. So an operator
 * can act on a caller whose key is a secret, and the key never leaves the server.
 */
final class CallerFinder {
    private static final int MAX_SHOWN = 2_000;
    private static final Pattern DIGEST = Pattern.compile("#[0-9a-f]{12}");

    /**
     * @param id has a plan after a dot if the operator chose one, so that the choice lasts
     * @param account null if only other nodes know the key, which is enough to block, override and lift
     */
    record Found(String id, CallerName name, @Nullable Account account) {
        Found(Account account) {
            this(account.name().id(), account.name(), account);
        }

        Account requireAccount() throws Rejection {
            if (account == null) {
                throw new Rejection(
                        409,
                        "This node has not seen that caller's key, which is a secret. Look up the key itself, or ask a node that has.");
            }
            return account;
        }
    }

    private final Console console;
    private final TrafficStats traffic;
    private final FleetFigures fleet;

    /** A caller may drop out of the lists between being shown and being acted on. */
    private final Map<String, Found> shown = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Found> eldest) {
            return size() > MAX_SHOWN;
        }
    });

    CallerFinder(Console console, TrafficStats traffic, FleetFigures fleet) {
        this.console = console;
        this.traffic = traffic;
        this.fleet = fleet;
    }

    static JsonObject describe(String id, CallerName caller) {
        return new JsonObject()
                .put("id", id)
                .put("policy", caller.policy())
                .put("source", caller.source())
                .put("caller", caller.label());
    }

    /** Keeps the callers of a list. */
    void remember(List<CallerName> names) {
        Map<String, Account> listed = names.isEmpty() ? Map.of() : traffic.accountsById();
        for (CallerName name : names) {
            Account account = listed.get(name.id());
            shown.merge(name.id(), new Found(name.id(), name, account), (old, now) -> now.account == null ? old : now);
        }
    }

    Found find(AdminForm form) throws Rejection {
        String id = form.optional("id");
        Found found = id != null ? byId(id) : byKey(form);
        shown.put(found.id, new Found(found.id, found.name, found.account == null ? null : found.account.compact()));
        return found;
    }

    private Found byId(String id) throws Rejection {
        Found known = shown.get(id);
        if (known != null && known.account != null) {
            return id.equals(known.name.id()) ? new Found(asLastSeen(known.account)) : known;
        }
        return Optional.ofNullable(traffic.accountsById().get(id))
                .map(Found::new)
                .or(() -> Optional.ofNullable(known)
                        .map(Found::name)
                        .or(() -> console.interventions().of(id).stream()
                                .map(standing -> standing.what().caller())
                                .findFirst())
                        .or(() -> inFleet(name -> name.id().equals(id)))
                        .map(this::byName))
                .orElseThrow(() -> new Rejection(404, "This node does not know that id. Look up the key."));
    }

    private Found byKey(AdminForm form) throws Rejection {
        String policy = form.required("policy");
        String source = form.optional("source");
        String key = "global".equals(source) ? "" : form.required("key");
        if (DIGEST.matcher(key).matches()) {
            Predicate<CallerName> wanted = name ->
                    name.policy().equals(policy) && name.masked().label().equals(key);
            return traffic.find(account -> wanted.test(account.name()))
                    .map(row -> new Found(row.account()))
                    .or(() -> inFleet(wanted)
                            .or(() -> console.interventions()
                                    .all()
                                    .map(standing -> standing.what().caller())
                                    .filter(wanted)
                                    .findFirst())
                            .map(this::byName))
                    .orElseThrow(() -> new Rejection(404, "No node has lately seen a caller with that digest."));
        }
        String plan = form.optional("plan");
        Account typed = console.account(policy, source, key, plan);
        return plan != null
                ? new Found(typed.name().id() + "." + plan, typed.name(), typed)
                : new Found(asLastSeen(typed));
    }

    private Optional<CallerName> inFleet(Predicate<CallerName> wanted) {
        return fleet.view()
                .sum()
                .callers()
                .map(Figures.CallerRow::caller)
                .filter(wanted)
                .findFirst();
    }

    /** A label that is no digest is the key. */
    private Found byName(CallerName name) {
        try {
            Account typed = console.account(name.policy(), name.source(), name.label(), null);
            return new Found(name.id(), name, typed.name().id().equals(name.id()) ? typed : null);
        } catch (IllegalArgumentException notAmongTheRules) {
            return new Found(name.id(), name, null);
        }
    }

    /** The plan may come from the request, so the latest call knows it better than the key does. */
    private Account asLastSeen(Account account) {
        return lastSeen(account).map(TopCallers.Row::account).orElse(account);
    }

    private Optional<TopCallers.Row> lastSeen(Account account) {
        Object holder = account.holder();
        return traffic.find(other -> other.holder().equals(holder));
    }

    /** What this node's lists say of the caller, or the fleet's if this node has not refused them. */
    Optional<Figures.CallerRow> recentTraffic(Found found) {
        Optional<Figures.CallerRow> here = Optional.ofNullable(found.account)
                .flatMap(this::lastSeen)
                .map(row -> new Figures.CallerRow(found.name, row.calls(), row.refused(), row.limit()));
        if (here.map(Figures.CallerRow::limit).isPresent()) {
            return here;
        }
        return fleet.view()
                .sum()
                .callers()
                .filter(row -> row.caller().id().equals(found.name.id()))
                .max(Comparator.comparingLong(Figures.CallerRow::refused))
                .or(() -> here);
    }
}
