package dev.headgate.internal.permit;

import dev.headgate.internal.policy.Charge;

/** Hears what becomes of one granted call, before the store does. */
public interface PermitWatcher {
    /** Its charge to a counter is about to be refunded or added to. */
    void changed(Charge change);

    /** Its slots are about to be freed. */
    void freedSlots();
}
