package dev.headgate.internal.engine;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Plan;
import dev.headgate.Usage;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.fleet.Interventions;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Quantities;
import dev.headgate.internal.permit.Blocks;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.permit.PermitIssuer;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledPolicy;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.text.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator or a batch job does to a caller's counters, with no permit. */
public final class AccountOperations {
    private final PermitIssuer issuer;
    private final Interventions interventions;

    private interface Change {
        Step of(Meter meter, String key, long amount);
    }

    AccountOperations(PermitIssuer issuer, Interventions interventions) {
        this.interventions = interventions;
        this.issuer = issuer;
    }

    public List<Usage> usage(CompiledRules rules, Call call) {
        List<Charge> peeks = new ArrayList<>();
        List<Charge> callers = new ArrayList<>();
        for (CallPart part : API.unwrap(call)) {
            CompiledPolicy policy = rules.compiled(part);
            Identity who = policy.keys().identify(part);
            policy.counters(part, who, false).forEach(peek -> peek.addTo(peeks));
            callers.add(policy.block(who));
        }
        List<Usage> limits = peek(peeks).limits();
        DecidedPermit blocked = Blocks.refusal(rules, callers);
        return blocked == null
                ? limits
                : Stream.concat(limits.stream(), blocked.limits().stream()).toList();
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
        peeks.stream()
                .filter(peek -> peek.step().meter().lockout() != null)
                .map(peek -> CallerName.idOf(
                        peek.limit().policy().name(),
                        peek.step().meter().source(),
                        peek.who().key()))
                .distinct()
                .forEach(interventions::unlist);
    }

    /** Blocks a call's callers, or gives them the plan if there is one. */
    public void impose(CompiledRules rules, Call call, @Nullable Plan plan, Duration length, String reason) {
        List<CallerName> callers = new ArrayList<>();
        for (CallPart part : API.unwrap(call)) {
            CompiledPolicy policy = rules.compiled(part);
            policy.checkIntervention(plan);
            Identity who = policy.keys().identify(part);
            policy.keys().checkCanCall(who);
            callers.add(policy.nameOf(who));
        }
        interventions.impose(callers.stream().distinct().toList(), plan, length, callingCode(), reason);
    }

    public void lift(CompiledRules rules, Call call) {
        String by = callingCode();
        for (CallPart part : API.unwrap(call)) {
            CompiledPolicy policy = rules.compiled(part);
            Identity who = policy.keys().identify(part);
            lift(policy.nameOf(who), policy.counters(part, who, true), by);
        }
    }

    /** What the caller has used stays, since it may be a budget. */
    void lift(CallerName caller, List<Charge> peeks, String by) {
        Charge reset = lockoutOf(peeks);
        if (reset != null) {
            confirm("lift", List.of(reset), List.of());
        }
        interventions.lift(caller, by);
    }

    /** The reset of the lock-out that stands beside these counters, if they have one. */
    static @Nullable Charge lockoutOf(List<Charge> peeks) {
        for (Charge peek : peeks) {
            Meter lockout = peek.step().meter().lockout();
            if (lockout != null) {
                return peek.with(Step.reset(lockout, peek.step().key()));
            }
        }
        return null;
    }

    /** The application's method that has called the limiter. */
    private static String callingCode() {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> !frame.getClassName().equals("dev.headgate.Limiter"))
                        .skip(1)
                        .findFirst())
                .map(frame -> "the code at " + frame.getClassName() + "." + frame.getMethodName())
                .orElse("the application");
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
        CompletableFuture<Outcome> recorded = issuer.adjust(changes(rules, call, Step::record));
        for (CallPart part : issuer.billing().isOn() ? API.unwrap(call) : List.<CallPart>of()) {
            CompiledPolicy policy = rules.compiled(part);
            issuer.billing().record(policy.recorded(part, policy.keys().identify(part)));
        }
        recorded.join();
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
