package dev.headgate.internal.fleet;

import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.redis.FleetScript;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the other nodes that this one is there, and reads what they tell. */
public final class Membership {
    private static final String VERSION = version();

    /**
     * One node, as it last reported.
     *
     * @param rules a digest of its rules
     * @param expects its {@code redis.nodes}
     * @param figures what its admin servlet has published, or nothing
     */
    public record Node(
            String id,
            String name,
            String version,
            String rules,
            int expects,
            Instant started,
            long ageMicros,
            boolean self,
            String figures) {}

    private final String id = UUID.randomUUID().toString();
    private final @Nullable FleetScript redis;
    private final int expects;
    private final Instant started;
    private final Supplier<String> rules;
    private volatile @Nullable Supplier<String> figures;
    private volatile @Nullable String name;

    Membership(@Nullable FleetScript redis, int expects, long startedMicros, Supplier<String> rules) {
        this.redis = redis;
        this.expects = expects;
        this.started = Instant.ofEpochMilli(startedMicros / 1_000);
        this.rules = rules;
    }

    private static String version() {
        try (InputStream file = Objects.requireNonNull(Membership.class.getResourceAsStream("version.txt"))) {
            return new String(file.readAllBytes(), StandardCharsets.US_ASCII).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets where this node's figures come from: one word of ASCII, of bounded size. Null is nowhere. */
    public void publish(@Nullable Supplier<String> source) {
        figures = source;
    }

    public boolean isPublishing() {
        return figures != null;
    }

    /** With no figures. */
    public Node self() {
        return new Node(id, name(), VERSION, rules.get(), expects, started, 0, true, "");
    }

    private String name() {
        String known = name;
        if (known == null) {
            known = host() + ", process " + ProcessHandle.current().pid();
            name = known;
        }
        return known;
    }

    private static String host() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "an unknown host";
        }
    }

    /**
     * The others that have reported in the last ten seconds.
     *
     * @throws IllegalStateException if Redis does not say
     */
    public List<Node> others() {
        if (redis == null) {
            return List.of();
        }
        try {
            return redis.reports().stream()
                    .filter(report -> !report.node().equals(id))
                    .map(report -> node(report, redis.nowMicros()))
                    .toList();
        } catch (RemoteFailure e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static Node node(FleetScript.Report report, long nowMicros) {
        String[] words = report.text().split(" ", 3);
        Fields fields = Fields.parse(words[0]);
        return new Node(
                report.node(),
                fields.get("name"),
                fields.get("version"),
                fields.get("rules"),
                Integer.parseInt(fields.get("nodes")),
                Instant.parse(fields.get("started")),
                Math.max(0, nowMicros - report.atMicros()),
                false,
                words.length > 1 ? words[1] : "");
    }

    void announce(FleetScript redis) {
        Supplier<String> source = figures;
        Fields who = new Fields()
                .put("name", name())
                .put("version", VERSION)
                .put("rules", rules.get())
                .put("nodes", expects)
                .put("started", started);
        redis.announce(id, who + (source == null ? "" : " " + source.get()));
    }

    void leave(FleetScript redis) {
        redis.leave(id);
    }
}
