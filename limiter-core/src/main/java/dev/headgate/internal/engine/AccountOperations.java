package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Usage;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What an operator or a batch job does to a caller's counters, with no permit. */
public final class AccountOperations {
    private final PermitIssuer issuer;

    private interface Change {
        Step of(Meter meter, String key, long amount);
    }

    AccountOperations(PermitIssuer issuer) {
        this.issuer = issuer;
    }

    public List<Usage> usage(CompiledRules rules, Call call) {
        List<Charge> peeks = new ArrayList<>();
        for (CallPart part : API.unwrap(call)) {
            rules.compiled(part).counters(part, false).forEach(peek -> peek.addTo(peeks));
        }
        return peek(peeks).limits();
    }

    DecidedPermit peek(List<Charge> peeks) {
        return new DecidedPermit(peeks, issuer.ask(peeks).join());
    }

    public void reset(CompiledRules rules, Call call) {
        reset(API.unwrap(call).stream()
                .flatMap(part -> rules.compiled(part).counters(part, true).stream())
                .toList());
    }

    void reset(List<Charge> peeks) {
        List<Charge> resets = new ArrayList<>();
        for (Charge peek : peeks) {
            peek.with(Step.reset(peek.step().meter(), peek.step().key())).addTo(resets);
        }
        confirm("reset", resets, peeks);
    }

    public void grant(CompiledRules rules, Call call) {
        checkCounted(rules, call);
        List<Charge> grants = changes(rules, call, Step::grant);
        confirm("grant", grants, grants);
    }

    void grant(List<Charge> peeks, Cost extra) {
        List<Charge> changes = new ArrayList<>();
        addChanges(peeks, API.unwrap(extra), Step::grant, changes);
        if (changes.isEmpty()) {
            throw new IllegalArgumentException("a grant of " + extra + " would raise none of this caller's limits");
        }
        confirm("grant", changes, changes);
    }

    /** An operator must not be left believing in quota that nobody got. */
    private static void checkCounted(CompiledRules rules, Call call) {
        Set<String> uncounted = new TreeSet<>();
        API.unwrap(call).forEach(part -> uncounted.addAll(part.cost().units()));
        for (CallPart part : API.unwrap(call)) {
            for (Charge peek : rules.compiled(part).counters(part, true)) {
                if (!peek.isSlot()) {
                    uncounted.remove(peek.limit().definition().unit());
                }
            }
        }
        if (!uncounted.isEmpty()) {
            throw new IllegalArgumentException("no limit of the " + call + " counts "
                    + Spelling.quote(uncounted.iterator().next()));
        }
    }

    public void record(CompiledRules rules, Call call) {
        issuer.adjust(changes(rules, call, Step::record)).join();
    }

    private static List<Charge> changes(CompiledRules rules, Call call, Change change) {
        List<Charge> changes = new ArrayList<>();
        for (CallPart part : API.unwrap(call)) {
            if (part.cost().units().isEmpty()) {
                throw new IllegalArgumentException("the call to " + Spelling.quote(part.name()) + " needs a cost");
            }
            addChanges(rules.compiled(part).counters(part, false), part.cost(), change, changes);
        }
        return changes;
    }

    private static void addChanges(List<Charge> peeks, Quantities cost, Change change, List<Charge> changes) {
        for (Charge peek : peeks) {
            long amount = cost.stored(peek.limit().definition().unit());
            if (amount > 0 && !peek.isSlot()) {
                peek.with(change.of(peek.step().meter(), peek.step().key(), amount))
                        .addTo(changes);
            }
        }
    }

    /** Makes the changes, and lets the alerts of these limits come again. */
    private void confirm(String what, List<Charge> changes, List<Charge> limits) {
        if (!issuer.adjust(changes).join().applied()) {
            throw new IllegalStateException(
                    "Redis did not confirm the " + what + "; read the usage once it answers, before trying again");
        }
        issuer.rearmAlerts(limits).join();
    }
}
