package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.observe.Account;
import dev.headgate.internal.observe.Observer;
import dev.headgate.servlet.internal.response.JsonObject;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What this node has lately seen, for the admin page. */
@SuppressWarnings("EnumOrdinal") // Constants number the columns of time series, which never leave this class.
final class TrafficStats implements Observer {
    private static final int MAX_POLICIES = 200;
    private static final String OTHERS = "(others)";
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
        TimeSeries timeSeries = decisions.get(account.policy());
        if (timeSeries == null) {
            String name = decisions.size() < MAX_POLICIES ? account.policy() : OTHERS;
            timeSeries = decisions.computeIfAbsent(name, first -> new TimeSeries(RESULTS));
        }
        timeSeries.add(now, result.ordinal(), 1);
        String refuser = limit != null && result == Result.SHADOW_REFUSED ? limit + " (shadow)" : limit;
        heaviest.add(now, account, refuser);
        if (refuser != null) {
            mostRefused.add(now, account, refuser);
        }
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

    /** For each policy that has decided a call, by name: a series for each result. */
    Map<String, JsonObject> decisions(long now) {
        Map<String, JsonObject> all = new TreeMap<>();
        decisions.forEach((policy, timeSeries) -> {
            JsonObject series = new JsonObject().put("name", policy);
            for (Result result : Result.values()) {
                series.put(word(result), timeSeries.column(now, result.ordinal()));
            }
            all.put(policy, series);
        });
        return all;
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
