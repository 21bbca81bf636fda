package dev.headgate.internal.policy;

import dev.headgate.Plan;
import dev.headgate.internal.http.AddressTable;
import dev.headgate.internal.model.Identity;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy's entries under {@code customers}, by their keys as one expression spells them. */
final class Customers {
    private final Map<String, Plan> byKey = new HashMap<>();
    private final AddressTable<Plan> ranges;

    Customers(Map<String, Plan> written, KeyExtractor keys) {
        written.forEach((key, plan) -> byKey.put(keys.asCustomer(key), plan));
        this.ranges = keys.ranges(written);
        // Code may pass "acme + ann" itself as its key.
        written.forEach((key, plan) -> byKey.put(keys.asFirstSource(key), plan));
    }

    /** Only a caller known by the first source is a customer, or a header could pass for a user's name. */
    @Nullable
    Plan find(Identity who) {
        if (who.source() != 0 || byKey.isEmpty()) {
            return null;
        }
        Plan own = byKey.get(who.value());
        return own != null ? own : ranges.find(who.value());
    }
}
