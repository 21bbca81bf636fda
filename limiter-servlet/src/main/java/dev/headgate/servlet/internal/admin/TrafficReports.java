package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.CallerName;
import dev.headgate.internal.fleet.Membership;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observer;
import dev.headgate.servlet.internal.response.JsonObject;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The parts of the admin API that tell of recent traffic: this node's, and the fleet's. */
final class TrafficReports {
    private final Console console;
    private final TrafficStats traffic;
    private final FleetFigures fleet;
    private final CallerFinder callers;

    TrafficReports(Console console, TrafficStats traffic, FleetFigures fleet, CallerFinder callers) {
        this.console = console;
        this.traffic = traffic;
        this.fleet = fleet;
        this.callers = callers;
    }

    JsonObject ofNode(String node, int rows) {
        return describe(traffic.figures(console, rows + 1), rows).put("node", node);
    }

    JsonObject ofFleet(int rows) {
        FleetFigures.View view = fleet.view();
        Set<Membership.Node> nodes = view.nodes().keySet();
        Membership.Node self = console.membership().self();
        boolean shared = console.storage().shared();
        String usual = usualRules(nodes);
        return describe(view.sum(), rows)
                .put("shared", shared)
                .put("unreachable", view.unreachable())
                .put("expected-nodes", self.expects())
                .put("count-differs", shared && view.unreachable() == null && nodes.size() != self.expects())
                .put(
                        "nodes",
                        view.nodes().entrySet().stream()
                                .map(node -> describe(node.getKey(), node.getValue(), usual))
                                .toList());
    }

    /** Those of the most nodes, and of this one in a tie. */
    private static String usualRules(Set<Membership.Node> nodes) {
        Map<String, Long> counts = nodes.stream()
                .collect(Collectors.groupingBy(Membership.Node::rules, LinkedHashMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .reduce((best, next) -> next.getValue() > best.getValue() ? next : best)
                .orElseThrow()
                .getKey();
    }

    private static JsonObject describe(Membership.Node node, boolean hasFigures, String usualRules) {
        return new JsonObject()
                .put("id", node.id())
                .put("name", node.name())
                .put("self", node.self())
                .put("version", node.version())
                .put("started", node.started())
                .put("rules", node.rules())
                .put("rules-differ", !node.rules().equals(usualRules))
                .put("expected-nodes", node.expects())
                .put("has-figures", hasFigures);
    }

    private JsonObject describe(Figures figures, int rows) {
        return new JsonObject()
                .put("now", Instant.ofEpochMilli(console.epochMicros() / 1_000))
                .put("step-seconds", TimeSeries.STEP_SECONDS)
                .put(
                        "policies",
                        figures.policies().entrySet().stream()
                                .map(policy -> describe(policy.getKey(), policy.getValue()))
                                .toList())
                .put("heaviest", list(figures.heaviest(), rows))
                .put("most-refused", list(figures.mostRefused(), rows))
                .put(
                        "waiting",
                        figures.waiting().stream()
                                .limit(rows)
                                .map(TrafficReports::describe)
                                .toList())
                .put("more-waiting", figures.waiting().size() > rows)
                .put("more-heaviest", figures.heaviest().size() > rows)
                .put("more-refused", figures.mostRefused().size() > rows);
    }

    private static JsonObject describe(String policy, Figures.PolicyFigures figures) {
        JsonObject json = new JsonObject().put("name", policy);
        Iterator<List<Long>> columns = figures.calls().iterator();
        for (Observer.Result result : Observer.Result.values()) {
            json.put(TrafficStats.word(result), columns.next());
        }
        return json.put("in-flight", figures.inFlight()).put("queued", figures.queued());
    }

    private static JsonObject describe(WaitingRow row) {
        CallerName tenant = row.tenant();
        return CallerFinder.describe(row.caller().id(), row.caller())
                .put("priority", row.priority().isEmpty() ? null : row.priority())
                .put("tenant", tenant == null ? null : tenant.label())
                .put("calls", row.calls())
                .put("longest-millis", row.longestMillis());
    }

    private List<JsonObject> list(List<Figures.CallerRow> all, int rows) {
        List<Figures.CallerRow> shown = all.subList(0, Math.min(rows, all.size()));
        callers.remember(shown.stream().map(Figures.CallerRow::caller).toList());
        return shown.stream()
                .map(row -> CallerFinder.describe(row.caller().id(), row.caller())
                        .put("calls", row.calls())
                        .put("refused", row.refused())
                        .put("limit", row.limit()))
                .toList();
    }
}
