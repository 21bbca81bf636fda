package dev.headgate.internal.fleet;

import org.jspecify.annotations.Nullable;

/** The ids of the rows that hold one caller's block and override. */
public record CallerRows(String block, String override) {
    /**
     * Keeps those of one policy's recent callers, since making them takes a digest. Threads that race only make them twice.
     */
    public static final class Recent {
        private static final int SIZE = 4_096;

        private record Known(String source, String key, CallerRows rows) {}

        private final String policy;
        private @Nullable Known @Nullable [] known;

        public Recent(String policy) {
            this.policy = policy;
        }

        public CallerRows of(String source, String key) {
            @Nullable Known[] all = known;
            if (all == null) {
                all = new Known[SIZE];
                known = all;
            }
            int place = (31 * key.hashCode() + source.hashCode()) & (SIZE - 1);
            Known found = all[place];
            if (found == null || !found.key.equals(key) || !found.source.equals(source)) {
                String id = CallerName.idOf(policy, source, key);
                found = new Known(
                        source,
                        key,
                        new CallerRows(Intervention.Kind.BLOCK.rowOf(id), Intervention.Kind.OVERRIDE.rowOf(id)));
                all[place] = found;
            }
            return found.rows;
        }
    }
}
