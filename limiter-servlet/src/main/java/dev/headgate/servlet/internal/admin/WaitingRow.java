package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.observe.Console;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls of one priority and tenant that wait for one caller's limits.
 *
 * @param priority empty under a policy that has none
 * @param tenant null for calls that have none
 */
record WaitingRow(
        CallerName caller, String priority, @Nullable CallerName tenant, long calls, long longestMillis) {
    /** The most calls first. */
    static List<WaitingRow> of(Console console, int max) {
        return console.waiting().stream()
                .sorted(Comparator.comparingInt(waiting -> -waiting.calls()))
                .limit(max)
                .map(WaitingRow::of)
                .toList();
    }

    private static WaitingRow of(Console.Waiting waiting) {
        Identity tenant = waiting.tenant();
        return new WaitingRow(
                waiting.caller(),
                Objects.requireNonNullElse(waiting.priority(), ""),
                tenant == null ? null : CallerName.of(waiting.caller().policy(), "tenant " + tenant.source(), tenant),
                waiting.calls(),
                waiting.longestMicros() / 1_000);
    }

    /** Where both have a row, the first list's names stay, since the other's may be masked. */
    static List<WaitingRow> merge(List<WaitingRow> some, List<WaitingRow> more) {
        Map<List<String>, WaitingRow> rows = new LinkedHashMap<>();
        Stream.concat(some.stream(), more.stream())
                .forEach(row -> rows.merge(
                        List.of(row.caller.id(), row.priority, row.tenant == null ? "" : row.tenant.id()),
                        row,
                        WaitingRow::plus));
        return rows.values().stream()
                .sorted(Comparator.comparingLong(row -> -row.calls))
                .toList();
    }

    private WaitingRow plus(WaitingRow other) {
        return new WaitingRow(
                caller, priority, tenant, calls + other.calls, Math.max(longestMillis, other.longestMillis));
    }

    WaitingRow renamed(UnaryOperator<CallerName> names) {
        return new WaitingRow(
                names.apply(caller), priority, tenant == null ? null : names.apply(tenant), calls, longestMillis);
    }
}
