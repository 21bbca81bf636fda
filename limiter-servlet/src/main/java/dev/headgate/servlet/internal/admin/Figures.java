package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.observe.Observer;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The recent traffic of one node, or of several together.
 *
 * @param heaviest by calls, the most first
 * @param mostRefused by refusals, the most first
 * @param waiting by calls, the most first
 */
record Figures(
        Map<String, PolicyFigures> policies,
        List<CallerRow> heaviest,
        List<CallerRow> mostRefused,
        List<WaitingRow> waiting) {
    static final Figures NONE = new Figures(Map.of(), List.of(), List.of(), List.of());

    /** The policies past a bound, as one. No policy can have this name. */
    static final String OTHERS = "(others)";

    /** @param calls for each {@link Observer.Result}, a {@link TimeSeries} column */
    record PolicyFigures(List<List<Long>> calls, long inFlight, long queued) {
        long total() {
            return calls.stream()
                    .flatMap(List::stream)
                    .mapToLong(Long::longValue)
                    .sum();
        }

        PolicyFigures plus(PolicyFigures other) {
            return new PolicyFigures(
                    IntStream.range(0, calls.size())
                            .mapToObj(result -> sum(calls.get(result), other.calls.get(result)))
                            .toList(),
                    inFlight + other.inFlight,
                    queued + other.queued);
        }

        private static List<Long> sum(List<Long> some, List<Long> more) {
            return IntStream.range(0, some.size())
                    .mapToObj(step -> some.get(step) + more.get(step))
                    .toList();
        }

        /** As it looks so many steps later. */
        PolicyFigures aged(int steps) {
            return new PolicyFigures(
                    calls.stream()
                            .map(column -> Stream.concat(column.stream(), Collections.nCopies(steps, 0L).stream())
                                    .skip(steps)
                                    .toList())
                            .toList(),
                    inFlight,
                    queued);
        }
    }

    /** @param limit one that has refused the caller, if any has */
    record CallerRow(
            CallerName caller,
            long calls,
            long refused,
            @Nullable String limit) {
        CallerRow plus(CallerRow other) {
            return new CallerRow(
                    caller, calls + other.calls, refused + other.refused, limit != null ? limit : other.limit);
        }
    }

    /** Where both have a caller, these figures' name for them stays, since the other's may be masked. */
    Figures plus(Figures other) {
        Map<String, PolicyFigures> all = new TreeMap<>(policies);
        other.policies.forEach((name, figures) -> all.merge(name, figures, PolicyFigures::plus));
        return new Figures(
                all,
                merge(heaviest, other.heaviest),
                merge(mostRefused, other.mostRefused),
                WaitingRow.merge(waiting, other.waiting));
    }

    private static List<CallerRow> merge(List<CallerRow> some, List<CallerRow> more) {
        Map<String, CallerRow> byId = new LinkedHashMap<>();
        Stream.concat(some.stream(), more.stream()).forEach(row -> byId.merge(row.caller.id(), row, CallerRow::plus));
        return byId.values().stream()
                .sorted(Comparator.comparingLong(CallerRow::calls).reversed())
                .toList();
    }

    Figures aged(int steps) {
        Map<String, PolicyFigures> later = new TreeMap<>();
        policies.forEach((name, figures) -> later.put(name, figures.aged(steps)));
        return new Figures(later, heaviest, mostRefused, waiting);
    }

    /** With the busiest policies and the others as one, and with the first callers of each list under these names. */
    Figures cutTo(int maxPolicies, int maxCallers, UnaryOperator<CallerName> names) {
        Map<String, PolicyFigures> busiest = new TreeMap<>();
        policies.entrySet().stream()
                .sorted(Comparator.comparingLong(policy -> -policy.getValue().total()))
                .forEach(policy -> busiest.merge(
                        busiest.size() < maxPolicies ? policy.getKey() : OTHERS,
                        policy.getValue(),
                        PolicyFigures::plus));
        UnaryOperator<List<CallerRow>> first = rows -> rows.stream()
                .limit(maxCallers)
                .map(row -> new CallerRow(names.apply(row.caller), row.calls, row.refused, row.limit))
                .toList();
        return new Figures(
                busiest,
                first.apply(heaviest),
                first.apply(mostRefused),
                waiting.stream()
                        .limit(maxCallers)
                        .map(row -> row.renamed(names))
                        .toList());
    }

    Stream<CallerRow> callers() {
        return Stream.concat(mostRefused.stream(), heaviest.stream());
    }
}
