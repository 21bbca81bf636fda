package dev.headgate.internal.listener;

import dev.headgate.LimiterListener;
import dev.headgate.Usage;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.text.Spelling;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The reports that listeners are given. None prints a key, which may be a secret. */
public final class Reports {
    private Reports() {}

    /** Its costs are stored by unit, with money in millionths. */
    public record OfUsage(
            String id,
            Optional<String> corrects,
            Instant time,
            String policy,
            String source,
            Identity who,
            Optional<String> plan,
            Map<String, Long> stored)
            implements LimiterListener.UsageReport {
        @Override
        public String key() {
            return who.value();
        }

        @Override
        public String maskedKey() {
            return who.masked();
        }

        @Override
        public Map<String, BigDecimal> costs() {
            Map<String, BigDecimal> costs = new TreeMap<>();
            stored.forEach((unit, amount) -> costs.put(unit, Units.toPlainQuantity(unit, amount)));
            return Collections.unmodifiableMap(costs);
        }

        @Override
        public String toString() {
            return id + corrects.map(first -> ", correcting " + first).orElse("") + ": " + costs() + " under " + policy
                    + " for " + Spelling.quote(maskedKey());
        }
    }

    public record OfRefusal(Instant time, String policy, Identity who, Optional<Usage> usage, boolean shadow)
            implements LimiterListener.RefusalReport {
        @Override
        public String key() {
            return who.value();
        }

        @Override
        public String maskedKey() {
            return who.masked();
        }

        @Override
        public String toString() {
            return "a refusal under " + policy + " for " + Spelling.quote(maskedKey());
        }
    }

    public record OfOutage(Instant time, Optional<String> cause) implements LimiterListener.OutageReport {}

    public record OfReload(Instant time, Optional<String> error) implements LimiterListener.ReloadReport {}
}
