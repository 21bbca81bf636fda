package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Policy;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.api.PolicySpec;
import dev.headgate.internal.api.Priorities;
import dev.headgate.internal.api.Tenants;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.KeyExpression;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the priority, the tenant and the weight of a call under one policy. */
final class QueueClassifier {
    private static final Logger LOG = LoggerFactory.getLogger(QueueClassifier.class);

    /** Spells the tenants that code names under a policy with no {@code fair-by}. Like keys from code, they may be secrets. */
    private static final KeyExpression FROM_CODE = KeyExpression.parse("principal | global");

    private final String policy;
    private final Priorities priorities;
    private final Tenants tenants;
    private final boolean hasOwnClasses;
    private final @Nullable ValueSource prioritySource;
    private final KeyExtractor tenantKeys;
    private final Customers customers;
    private final PlanChooser plans;
    private final AtomicBoolean warned = new AtomicBoolean();

    QueueClassifier(
            Policy policy, PlanChooser plans, SourceExtractor extractor, int ipv6Prefix, MissingSources missing) {
        PolicySpec spec = API.unwrap(policy);
        this.policy = policy.name();
        this.priorities = spec.priorities();
        this.tenants = spec.tenants();
        this.hasOwnClasses = !priorities.names().isEmpty() || tenants.source() != null;
        this.prioritySource = priorities.source() == null
                ? null
                : new ValueSource(priorities.source(), extractor, missing, "they all had the lowest priority");
        this.tenantKeys = new KeyExtractor(
                Objects.requireNonNullElse(tenants.source(), FROM_CODE),
                Policy.MissingKey.IP,
                extractor,
                ipv6Prefix,
                missing);
        this.customers = new Customers(
                tenants.weights().isEmpty() ? Map.of() : spec.plans().customers(), tenantKeys);
        this.plans = plans;
    }

    /** Null for a call that has neither a priority nor a tenant. */
    @Nullable
    QueueClass classify(CallPart part, Identity who) {
        if (!hasOwnClasses && part.tenant() == null) {
            return null;
        }
        Identity tenant = tenantOf(part);
        int weight = tenant == null || tenants.weights().isEmpty()
                ? 1
                : tenants.weightOf(plans.planOfTenant(part, tenant, customers.find(tenant)));
        int rank = priorities.names().isEmpty() ? 0 : rankOf(part);
        return new QueueClass(
                new Charge.Holder(policy, who.source(), who.key(), ""),
                rank,
                priorities.names().isEmpty() ? null : priorities.names().get(rank),
                tenant,
                weight);
    }

    private @Nullable Identity tenantOf(CallPart part) {
        String named = part.tenant();
        if (named != null) {
            return tenantKeys.identify(named);
        }
        return tenants.source() == null ? null : tenantKeys.identify(part.caller());
    }

    private int rankOf(CallPart part) {
        String given = part.priority();
        List<String> names = given != null
                ? List.of(given)
                : SourceExtractor.texts(prioritySource == null ? null : prioritySource.first(part.caller()));
        int rank = priorities.names().size() - 1;
        for (String name : names) {
            int listed = priorities.rankOf(name.strip());
            if (listed >= 0) {
                rank = Math.min(rank, listed);
            } else if (given != null && !warned.getAndSet(true)) {
                LOG.warn(
                        "A call has a priority that the policy {} does not list, and so gets the lowest. Give withPriority one of {}",
                        policy,
                        priorities.names());
            }
        }
        return rank;
    }

    /** For a call whose priority would count here, if the policy had any. */
    void priorityIgnored() {
        if (!warned.getAndSet(true)) {
            LOG.warn(
                    "A call has a priority, which does nothing in the queue of the policy {}, since that lists none. Add \"priorities: [interactive, batch]\", or the like",
                    policy);
        }
    }
}
