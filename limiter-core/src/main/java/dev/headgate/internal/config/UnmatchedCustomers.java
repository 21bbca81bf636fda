package dev.headgate.internal.config;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Policy;
import dev.headgate.internal.api.PolicySpec;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of the entries under {@code customers} that no request can match. Their keys may be secrets, and are left out. */
final class UnmatchedCustomers {
    private static final Logger LOG = LoggerFactory.getLogger(UnmatchedCustomers.class);

    private UnmatchedCustomers() {}

    /** One line for the policy, which {@code locate} begins with where the first such customer stands. */
    static void warn(Policy policy, Collection<String> customers, BiFunction<String, String, @Nullable String> locate) {
        PolicySpec spec = API.unwrap(policy);
        List<String> unmatched = customers.stream()
                .filter(key -> spec.whyNeverMatches(key) != null)
                .toList();
        if (!unmatched.isEmpty()) {
            String who =
                    unmatched.size() == 1 ? "this customer" : "this customer and " + (unmatched.size() - 1) + " more";
            LOG.warn(
                    "{}",
                    locate.apply(
                            unmatched.get(0),
                            "no request can match " + who + ", since " + spec.whyNeverMatches(unmatched.get(0))));
        }
    }
}
