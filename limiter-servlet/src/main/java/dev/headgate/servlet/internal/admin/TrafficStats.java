package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observer;
import dev.headgate.servlet.internal.response.JsonObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this node has lately seen, for the admin page. */
@SuppressWarnings("EnumOrdinal") // Constants number the columns of time series, which never leave this class.
final class TrafficStats implements Observer {
    private static final int MAX_POLICIES = 200;

    private static final int RESULTS = Result.values().length;
    private static final int REDIS_MICROS = Reply.values().length;

    final TopCallers heaviest = new TopCallers();
    final TopCallers mostRefused = new TopCallers();

    private final LongSupplier clock;
    private final Map<String, TimeSeries> decisions = new ConcurrentHashMap<>();
    private final TimeSeries answers = new TimeSeries(Tier.values().length);
    private final TimeSeries redis = new TimeSeries(REDIS_MICROS + 1);

    TrafficStats(LongSupplier clock) {
        this.clock = clock;
    }

    /** A constant as the API spells it. */
    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public void decided(Account account, Result result, @Nullable String limit) {
        long now = clock.getAsLong();
        decisionsOf(account.policy()).add(now, result.ordinal(), 1);
        String refuser = limit != null && result == Result.SHADOW_REFUSED ? limit + " (shadow)" : limit;
        heaviest.add(now, account, refuser);
        if (refuser != null) {
            mostRefused.add(now, account, refuser);
        }
    }

    private TimeSeries decisionsOf(String policy) {
        TimeSeries known = decisions.get(policy);
        return known != null
                ? known
                : decisions.computeIfAbsent(
                        decisions.size() < MAX_POLICIES ? policy : Figures.OTHERS, first -> new TimeSeries(RESULTS));
    }

    @Override
    public void answered(Tier tier) {
        answers.add(clock.getAsLong(), tier.ordinal(), 1);
    }

    @Override
    public void calledRedis(Reply reply, long micros) {
        long now = clock.getAsLong();
        redis.add(now, reply.ordinal(), 1);
        redis.add(now, REDIS_MICROS, reply == Reply.OK ? micros : 0);
    }

    @Override
    public void lockedOut(Account account, long micros) {
        account.listLockout(micros);
    }

    /** With up to so many callers in each list. */
    Figures figures(Console console, int maxCallers) {
        long now = clock.getAsLong();
        Map<String, Integer> inFlight = console.inFlight();
        Map<String, Integer> queued = console.queued();
        // Calls may wait on a node that has decided none yet.
        queued.keySet().forEach(this::decisionsOf);
        Map<String, Figures.PolicyFigures> policies = new TreeMap<>();
        decisions.forEach((policy, series) -> policies.put(
                policy,
                new Figures.PolicyFigures(
                        IntStream.range(0, RESULTS)
                                .mapToObj(result -> series.column(now, result))
                                .toList(),
                        inFlight.getOrDefault(policy, 0),
                        queued.getOrDefault(policy, 0))));
        return new Figures(
                policies,
                rows(heaviest, now, maxCallers),
                rows(mostRefused, now, maxCallers),
                WaitingRow.of(console, maxCallers));
    }

    private static List<Figures.CallerRow> rows(TopCallers callers, long now, int max) {
        return callers.rows(now).stream()
                .limit(max)
                .map(row -> new Figures.CallerRow(row.account().name(), row.calls(), row.refused(), row.limit()))
                .toList();
    }

    Map<String, Account> accountsById() {
        long now = clock.getAsLong();
        return Stream.of(heaviest, mostRefused)
                .flatMap(callers -> callers.rows(now).stream())
                .map(TopCallers.Row::account)
                .collect(Collectors.toMap(
                        account -> account.name().id(), account -> account, (latest, other) -> latest));
    }

    /** A caller in either list, as of their latest call. */
    Optional<TopCallers.Row> find(Predicate<Account> wanted) {
        long now = clock.getAsLong();
        return Stream.of(heaviest, mostRefused)
                .flatMap(callers -> callers.rows(now).stream())
                .filter(row -> wanted.test(row.account()))
                .findFirst();
    }

    JsonObject answers(long now) {
        JsonObject json = new JsonObject();
        for (Tier tier : Tier.values()) {
            json.put(word(tier), answers.total(now, tier.ordinal()));
        }
        return json;
    }

    JsonObject redisCalls(long now) {
        JsonObject json = new JsonObject();
        for (Reply reply : Reply.values()) {
            json.put(word(reply), redis.total(now, reply.ordinal()));
        }
        long ok = redis.total(now, Reply.OK.ordinal());
        return json.put("mean-millis", ok == 0 ? null : BigDecimal.valueOf(redis.total(now, REDIS_MICROS) / ok, 3));
    }
}
