package dev.headgate.servlet.internal.admin;

import dev.headgate.Cost;
import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.text.JsonText;
import dev.headgate.internal.text.Numbers;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import dev.headgate.servlet.internal.response.UsageJson;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of the admin API that are about one caller: usage, reset and grant.
 *
 * <p>A request names the caller by key, or by the id under which it was shown. So an operator can act on a caller whose
 * key is a secret, and the key never leaves the server.
 */
final class AdminAccounts {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServlet.class);
    private static final int MAX_SHOWN = 2_000;
    private static final Pattern AMOUNT = Pattern.compile("[0-9]{1,16}(\\.[0-9]{1,16})?");
    private static final Pattern DIGEST = Pattern.compile("#[0-9a-f]{12}");

    private final Console console;
    private final TrafficStats traffic;

    /** A caller may drop out of the lists between being shown and being acted on. */
    private final Map<String, Account> shown = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Account> eldest) {
            return size() > MAX_SHOWN;
        }
    });

    /** The id of an account on a plan that the operator chose has the plan after a dot, so that the choice lasts. */
    private record Found(String id, Account account) {
        Found(Account account) {
            this(account.id(), account);
        }
    }

    AdminAccounts(Console console, TrafficStats traffic) {
        this.console = console;
        this.traffic = traffic;
    }

    JsonObject show(Account account) {
        return show(new Found(account));
    }

    private JsonObject show(Found found) {
        Account account = found.account;
        shown.put(found.id, account.compact());
        return new JsonObject()
                .put("id", found.id)
                .put("policy", account.policy())
                .put("source", account.source())
                .put("caller", account.label());
    }

    JsonObject usage(HttpServletRequest form) throws Rejection {
        return usage(find(new AdminForm(form)));
    }

    JsonObject reset(HttpServletRequest form, String operator) throws Rejection {
        return change("reset", find(new AdminForm(form)), operator, Account::reset);
    }

    JsonObject grant(HttpServletRequest request, String operator) throws Rejection {
        AdminForm form = new AdminForm(request, "amount", "unit");
        String amount = form.required("amount");
        if (!AMOUNT.matcher(amount).matches()) {
            throw new Rejection(400, "The amount must be a plain number, such as 500 or 2.50.");
        }
        // It refuses 1.000, which is a thousand in many countries.
        Cost extra = Cost.of(form.required("unit"), Numbers.parse(amount));
        return change("grant of " + extra, find(form), operator, account -> account.grant(extra));
    }

    private JsonObject change(String what, Found found, String operator, Consumer<Account> change) {
        Account account = found.account;
        String entry = "Admin " + what + " under " + account.policy() + " for " + account.source() + " "
                + JsonText.string(account.label()) + ", by " + JsonText.string(operator);
        try {
            change.accept(account);
        } catch (IllegalStateException e) {
            LOG.warn("{}, may not have been applied: {}", entry, e.getMessage());
            throw e;
        }
        LOG.info("{}", entry);
        return usage(found);
    }

    private JsonObject usage(Found found) {
        Account.Balance balance = found.account.balance();
        return show(found)
                .put("limits", UsageJson.of(balance.limits()))
                .put("scope", !console.storage().shared() ? "node" : balance.estimate() ? "estimate" : "shared")
                .put("now", Instant.ofEpochMilli(console.epochMicros() / 1_000));
    }

    private Found find(AdminForm form) throws Rejection {
        String id = form.optional("id");
        if (id != null) {
            Account known = shown.get(id);
            if (known == null) {
                return new Found(listed(account -> account.id().equals(id))
                        .orElseThrow(() -> new Rejection(404, "This node does not know that id. Look up the key.")));
            }
            return new Found(id, id.equals(known.id()) ? asLastSeen(known) : known);
        }
        String policy = form.required("policy");
        String source = form.optional("source");
        String key = "global".equals(source) ? "" : form.required("key");
        if (DIGEST.matcher(key).matches()) {
            return new Found(listed(account ->
                            account.policy().equals(policy) && account.label().equals(key))
                    .orElseThrow(() -> new Rejection(404, "This node has not lately seen a caller with that digest.")));
        }
        String plan = form.optional("plan");
        Account typed = console.account(policy, source, key, plan);
        return plan != null ? new Found(typed.id() + "." + plan, typed) : new Found(asLastSeen(typed));
    }

    /** The plan may come from the request, so the latest call knows it better than the key does. */
    private Account asLastSeen(Account account) {
        Object holder = account.holder();
        return listed(other -> other.holder().equals(holder)).orElse(account);
    }

    private Optional<Account> listed(Predicate<Account> wanted) {
        long now = console.epochMicros();
        return Stream.of(traffic.heaviest, traffic.mostRefused)
                .flatMap(callers -> callers.rows(now).stream())
                .map(TopCallers.Row::account)
                .filter(wanted)
                .findFirst();
    }
}
