package dev.headgate.internal.fleet;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.internal.model.LimitSpec;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that holds for one caller for a while, whatever the rules say.
 *
 * @param by who ordered it
 * @param plan of an override
 * @param counter of a lock-out: the name of its key in Redis
 */
public record Intervention(
        Kind kind,
        CallerName caller,
        String by,
        String reason,
        @Nullable Plan plan,
        @Nullable String counter) {
    private static final String LIMIT = "limit.";

    /** The names are stored. */
    public enum Kind {
        BLOCK,
        OVERRIDE,
        LOCKOUT;

        /** The id of a caller's row of this kind. */
        String rowOf(String callerId) {
            return name().charAt(0) + callerId;
        }
    }

    /** One that is in force. */
    public record Standing(Intervention what, Instant since, Instant until) {}

    String text() {
        Fields fields = new Fields()
                .put("kind", kind)
                .put("policy", caller.policy())
                .put("source", caller.source())
                .put("caller", caller.label())
                .put("by", by)
                .put("reason", reason)
                .put("counter", counter);
        if (plan != null) {
            fields.put("plan", plan.name().orElse(null));
            plan.billingDay().ifPresent(day -> fields.put("billing-day", day));
            plan.limits().forEach((name, limit) -> fields.put(LIMIT + name, text(limit)));
        }
        return fields.toString();
    }

    private static Fields text(Limit limit) {
        Fields fields = new Fields();
        API.unwrap(limit).asWritten().forEach(fields::put);
        return fields;
    }

    /** Null for a row that holds none, or one of a kind that this version does not know. */
    static @Nullable Intervention parse(String rowId, String text) {
        Fields fields = Fields.parse(text);
        Kind kind = Stream.of(Kind.values())
                .filter(each -> each.name().equals(fields.get("kind")))
                .findFirst()
                .orElse(null);
        if (kind == null) {
            return null;
        }
        return new Intervention(
                kind,
                new CallerName(rowId.substring(1), fields.get("policy"), fields.get("source"), fields.get("caller")),
                fields.get("by"),
                fields.get("reason"),
                kind == Kind.OVERRIDE ? plan(fields) : null,
                fields.optional("counter"));
    }

    private static Plan plan(Fields fields) {
        Plan plan = fields.get("plan").isEmpty() ? Plan.standard() : Plan.named(fields.get("plan"));
        for (Map.Entry<String, String> field : fields.all().entrySet()) {
            if (field.getKey().startsWith(LIMIT)) {
                plan = plan.withLimit(
                        field.getKey().substring(LIMIT.length()),
                        API.wrap(LimitSpec.ofWritten(
                                Fields.parse(field.getValue()).all())));
            }
        }
        String day = fields.optional("billing-day");
        return day == null ? plan : plan.withBillingDay(Integer.parseInt(day));
    }
}
