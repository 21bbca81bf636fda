package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.Membership;
import dev.headgate.internal.observe.Console;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Publishes this node's figures, and adds up those of all nodes. */
final class FleetFigures {
    /** For each list that a node publishes, and for each that the API gives. */
    static final int MAX_CALLERS = 100;

    private static final int MAX_PUBLISHED_POLICIES = 30;
    private static final long FRESH_NANOS = 500_000_000;

    /**
     * @param nodes this one first, each with whether its figures are in the sum
     * @param unreachable why the other nodes are missing, if they are
     */
    record View(
            Map<Membership.Node, Boolean> nodes,
            Figures sum,
            @Nullable String unreachable) {}

    private record Others(
            long readNanos,
            Map<Membership.Node, Boolean> nodes,
            Figures sum,
            @Nullable String unreachable) {}

    private final Console console;
    private final TrafficStats traffic;
    private @Nullable Others others;

    FleetFigures(Console console, TrafficStats traffic) {
        this.console = console;
        this.traffic = traffic;
    }

    /** This node's figures, for the other nodes. */
    String published() {
        return FiguresText.write(traffic.figures(console, MAX_CALLERS)
                .cutTo(MAX_PUBLISHED_POLICIES, MAX_CALLERS, console.interventions()::published));
    }

    View view() {
        Others rest = others();
        Map<Membership.Node, Boolean> nodes =
                new LinkedHashMap<>(Map.of(console.membership().self(), true));
        nodes.putAll(rest.nodes);
        return new View(nodes, traffic.figures(console, MAX_CALLERS + 1).plus(rest.sum), rest.unreachable);
    }

    /** Operators who look together share one reading. */
    private synchronized Others others() {
        if (others == null || System.nanoTime() - others.readNanos > FRESH_NANOS) {
            others = read();
        }
        return others;
    }

    private Others read() {
        Map<Membership.Node, Boolean> nodes = new LinkedHashMap<>();
        Figures sum = Figures.NONE;
        try {
            for (Membership.Node node : console.membership().others().stream()
                    .sorted(Comparator.comparing(Membership.Node::name))
                    .toList()) {
                Figures figures = FiguresText.read(node.figures());
                nodes.put(node, figures != null);
                // By age, since the nodes' clocks need not agree.
                sum = figures == null
                        ? sum
                        : sum.plus(figures.aged(Math.round(node.ageMicros() / (TimeSeries.STEP_SECONDS * 1e6f))));
            }
            return new Others(System.nanoTime(), nodes, sum, null);
        } catch (IllegalStateException e) {
            return new Others(System.nanoTime(), Map.of(), Figures.NONE, e.getMessage());
        }
    }
}
