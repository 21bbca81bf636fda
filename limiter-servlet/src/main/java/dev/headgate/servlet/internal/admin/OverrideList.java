package dev.headgate.servlet.internal.admin;

import dev.headgate.Plan;
import dev.headgate.internal.fleet.Intervention;
import dev.headgate.internal.fleet.Intervention.Standing;
import dev.headgate.internal.fleet.Interventions;
import dev.headgate.internal.text.Spelling;
import dev.headgate.servlet.internal.response.JsonObject;
import dev.headgate.servlet.internal.response.Rejection;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.Objects;
import java.util.TreeMap;

/** The blocks, overrides and lock-outs in force, the latest first, a page at a time. */
final class OverrideList {
    static final int USUAL_ROWS = 100;
    static final int MAX_ROWS = 1_000;

    private OverrideList() {}

    /** A place in the list, which stays where it is as others come and go. */
    private record Place(Instant since, String id) implements Comparable<Place> {
        static Place of(Standing standing) {
            return new Place(
                    standing.since(),
                    standing.what().caller().id() + "-"
                            + TrafficStats.word(standing.what().kind()));
        }

        static Place parse(String text) throws Rejection {
            int mark = text.indexOf('_');
            try {
                return new Place(Instant.parse(text.substring(0, Math.max(0, mark))), text.substring(mark + 1));
            } catch (DateTimeException e) {
                throw new Rejection(400, "\"after\" must be the \"next\" of an earlier answer.");
            }
        }

        @Override
        public int compareTo(Place other) {
            return since.equals(other.since) ? id.compareTo(other.id) : other.since.compareTo(since);
        }
    }

    static JsonObject page(Interventions interventions, AdminQuery query) throws Rejection {
        int rows = query.rows(USUAL_ROWS, MAX_ROWS);
        String afterText = query.optional("after");
        Place after = afterText == null ? null : Place.parse(afterText);
        String policy = query.optional("policy");
        String kindText = query.optional("kind");
        Intervention.Kind kind = kindText == null ? null : Spelling.constant(Intervention.Kind.class, "kind", kindText);
        TreeMap<Place, Standing> first = new TreeMap<>();
        long total = 0;
        for (Iterator<Standing> all = interventions.all().iterator(); all.hasNext(); ) {
            Standing standing = all.next();
            Intervention what = standing.what();
            if ((policy == null || what.caller().policy().equals(policy)) && (kind == null || what.kind() == kind)) {
                total++;
                Place place = Place.of(standing);
                if (after == null || place.compareTo(after) > 0) {
                    first.put(place, standing);
                }
                if (first.size() > rows + 1) {
                    first.pollLastEntry();
                }
            }
        }
        boolean more = first.size() > rows && first.pollLastEntry() != null;
        return new JsonObject()
                .put(
                        "overrides",
                        first.values().stream().map(OverrideList::describe).toList())
                .put("total", total)
                .put("next", more ? first.lastKey().since + "_" + first.lastKey().id : null)
                .put("now", Instant.ofEpochMilli(interventions.nowMicros() / 1_000));
    }

    static JsonObject describe(Standing standing) {
        Intervention what = standing.what();
        Plan plan = Objects.requireNonNullElse(what.plan(), Plan.standard());
        JsonObject limits = new JsonObject();
        plan.limits().forEach(limits::put);
        return CallerFinder.describe(what.caller().id(), what.caller())
                .put("kind", TrafficStats.word(what.kind()))
                .put("by", what.by())
                .put("reason", what.reason())
                .put("since", standing.since().truncatedTo(ChronoUnit.MILLIS))
                .put("until", standing.until().truncatedTo(ChronoUnit.MILLIS))
                .put("to-plan", plan.name().orElse(null))
                .put("limits", limits);
    }
}
