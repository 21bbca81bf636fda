package dev.headgate.internal.permit;

import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledPolicy;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses the calls of blocked callers before any queue or store is asked, so that no lease can serve one. */
public final class Blocks {
    private Blocks() {}

    /** The refusal, by the blocks alone, of a call with these charges. Null if none of its callers is blocked. */
    public static @Nullable DecidedPermit refusal(CompiledRules rules, List<Charge> charges) {
        if (!rules.interventions().any()) {
            return null;
        }
        List<Charge> blocks = new ArrayList<>(0);
        List<Reading> readings = new ArrayList<>(0);
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            if (!Charge.isFirstOfHolder(charges, i)) {
                continue;
            }
            CompiledPolicy policy = rules.compiled(charge.limit().policy());
            long left = policy.blockedMicros(charge.who());
            if (left > 0) {
                Charge block = policy.block(charge.who());
                blocks.add(block);
                readings.add(Reading.blocked(
                        block.step().meter(), rules.interventions().nowMicros(), left));
            }
        }
        return blocks.isEmpty() ? null : new DecidedPermit(blocks, new Outcome(false, false, readings));
    }
}
