package dev.headgate.servlet.internal.admin;

import dev.headgate.Cost;
import dev.headgate.Plan;
import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.fleet.OnceOnly;
import dev.headgate.internal.model.TimeSpans;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.text.JsonText;
import dev.headgate.internal.text.Numbers;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.internal.admin.CallerFinder.Found;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import dev.headgate.servlet.internal.response.UsageJson;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of the admin API that are about one caller. Each answers with the caller's usage. */
final class AdminAccounts {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServlet.class);
    private static final Pattern AMOUNT = Pattern.compile("[0-9]{1,16}(\\.[0-9]{1,16})?");
    private static final String LIMIT = "limit";

    private final Console console;
    private final CallerFinder callers;

    AdminAccounts(Console console, CallerFinder callers) {
        this.console = console;
        this.callers = callers;
    }

    JsonObject usage(HttpServletRequest form) throws Rejection {
        return usage(callers.find(new AdminForm(form)));
    }

    JsonObject reset(HttpServletRequest form, String operator) throws Rejection {
        Found found = callers.find(new AdminForm(form));
        change("reset", found.name(), operator, found.requireAccount()::reset);
        return usage(found);
    }

    /** With a {@code request-id}, sending it again grants nothing more. */
    JsonObject grant(HttpServletRequest request, String operator) throws Rejection {
        AdminForm form = new AdminForm(request, "amount", "unit", "request-id");
        String amount = form.required("amount");
        if (!AMOUNT.matcher(amount).matches()) {
            throw new Rejection(400, "The amount must be a plain number, such as 500 or 2.50.");
        }
        // It refuses 1.000, which is a thousand in many countries.
        Cost extra = Cost.of(form.required("unit"), Numbers.parse(amount));
        Found found = callers.find(form);
        Account account = found.requireAccount();
        Runnable grant = () -> change("grant of " + extra, found.name(), operator, () -> account.grant(extra));
        String requestId = form.optional("request-id");
        if (requestId == null) {
            grant.run();
            return usage(found);
        }
        OnceOnly.Earlier earlier =
                console.once().run(String.join("\n", found.name().id(), extra.toString(), requestId), grant);
        if (earlier == OnceOnly.Earlier.BEGUN) {
            throw new Rejection(
                    409,
                    "This grant was sent before, and may have been applied. Look at the usage before you grant again.");
        }
        return usage(found).put("repeated", earlier == OnceOnly.Earlier.DONE);
    }

    private static void change(String what, CallerName caller, String operator, Runnable change) {
        String entry = "Admin " + what + " under " + caller.policy() + " for " + caller.source() + " "
                + JsonText.string(caller.label()) + ", by " + JsonText.string(operator);
        try {
            change.run();
        } catch (IllegalStateException e) {
            LOG.warn("{}, may not have been applied: {}", entry, e.getMessage());
            throw e;
        }
        LOG.info("{}", entry);
    }

    JsonObject block(HttpServletRequest request, String operator) throws Rejection {
        return impose(new AdminForm(request, "for", "reason"), null, operator);
    }

    JsonObject override(HttpServletRequest request, String operator) throws Rejection {
        AdminForm form = new AdminForm(request, "for", "reason", "to-plan", LIMIT, LIMIT + ".NAME");
        String name = form.optional("to-plan");
        Plan plan = name == null ? Plan.standard() : Plan.named(name);
        for (Map.Entry<String, String> limit : form.under(LIMIT).entrySet()) {
            plan = plan.withLimit(limit.getKey(), limit.getValue());
        }
        if (plan.equals(Plan.standard())) {
            throw new Rejection(400, "An override needs \"to-plan\", or a limit such as \"limit.daily\".");
        }
        return impose(form, plan, operator);
    }

    private JsonObject impose(AdminForm form, @Nullable Plan plan, String operator) throws Rejection {
        Duration length = TimeSpans.duration(form.required("for"));
        String reason = form.required("reason");
        Found found = callers.find(form);
        Optional.ofNullable(found.account()).ifPresent(Account::checkCanCall);
        console.impose(found.name(), plan, length, operator, reason);
        return usage(found);
    }

    JsonObject lift(HttpServletRequest request, String who) throws Rejection {
        AdminForm form = new AdminForm(request, "reason");
        String reason = form.optional("reason");
        String operator = reason == null ? who : who + " (" + reason + ")";
        Found found = callers.find(form);
        Account account = found.account();
        if (account == null || console.hasLost(found.name().policy())) {
            console.interventions().lift(found.name(), operator);
            return usage(new Found(found.id(), found.name(), null));
        }
        account.lift(operator);
        return usage(found);
    }

    private JsonObject usage(Found found) {
        Account account = found.account();
        Account.Balance balance =
                account == null ? new Account.Balance(List.of(), false, null, false, List.of()) : account.balance();
        Optional<Figures.CallerRow> recent = callers.recentTraffic(found);
        boolean untouched = balance.limits().stream()
                .allMatch(usage ->
                        usage.used() == 0 && usage.quota() == usage.limit().burst());
        String scope = account == null
                ? "unknown"
                : !console.storage().shared() ? "node" : balance.estimate() ? "estimate" : "shared";
        return CallerFinder.describe(found.id(), found.name())
                .put("limits", UsageJson.of(balance.limits()))
                .put("plan", balance.plan())
                .put("plan-is-last-seen", balance.planIsLastSeen())
                .put("unused", !balance.limits().isEmpty() && !balance.estimate() && untouched && recent.isEmpty())
                .put("refused-by", recent.map(Figures.CallerRow::limit).orElse(null))
                .put(
                        "overrides",
                        console.interventions().of(found.name().id()).stream()
                                .map(OverrideList::describe)
                                .toList())
                .put("scope", scope)
                .put("now", Instant.ofEpochMilli(console.epochMicros() / 1_000));
    }
}
