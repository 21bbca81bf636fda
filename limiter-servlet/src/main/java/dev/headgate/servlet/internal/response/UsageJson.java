package dev.headgate.servlet.internal.response;

import dev.headgate.Usage;
import java.util.List;

/** A caller's usage, as customers and operators read it. Money is in whole units, with decimals. */
public final class UsageJson {

    private UsageJson() {}

    public static List<JsonObject> of(List<Usage> limits) {
        return limits.stream().map(UsageJson::of).toList();
    }

    private static JsonObject of(Usage usage) {
        JsonObject json = new JsonObject();
        usage.toMap().forEach(json::put);
        return json;
    }
}
