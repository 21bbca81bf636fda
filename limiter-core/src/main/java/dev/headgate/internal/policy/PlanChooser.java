package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Caller;
import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.api.PlanTable;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the limits that one policy puts on one caller.
 *
 * <p>They come in layers, each over the one before: the policy's own; its plan of the name that was given; what the
 * call, source or resolver gave beside the name; and the policy's entry for this customer. Only a caller known by the
 * first source of the key is a customer, or a header could pass for a user's name.
 */
final class PlanChooser {
    private static final Logger LOG = LoggerFactory.getLogger(PlanChooser.class);
    private static final int MAX_CUSTOM_PLANS = 10_000;

    private final Policy policy;
    private final PlanTable plans;
    private final SourceExtractor extractor;
    private final LimitCompiler compiler;
    private final List<CompiledLimit> standard;

    private final IdentityHashMap<Plan, List<CompiledLimit>> listed = new IdentityHashMap<>();
    private final Map<String, Plan> customers = new HashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final Cache<Plan, List<CompiledLimit>> custom = Caffeine.newBuilder()
            .maximumSize(MAX_CUSTOM_PLANS)
            .executor(Runnable::run)
            .build();

    PlanChooser(Policy policy, KeyExtractor keys, SourceExtractor extractor, LimitCompiler compiler) {
        this.policy = policy;
        this.plans = API.unwrap(policy).plans();
        this.extractor = extractor;
        this.compiler = compiler;
        this.standard = compiler.of(Plan.standard());

        policy.plans().values().forEach(plan -> listed.put(plan, compiler.of(plan)));
        plans.customers().forEach((key, plan) -> customers.put(keys.asFirstSource(key), plan));
    }

    List<CompiledLimit> choose(CallPart part, Identity who) {
        Plan given = part.plan() != null ? part.plan() : read(part.caller(), who);
        Plan customer = who.source() == 0 && !customers.isEmpty() ? customers.get(who.value()) : null;
        int day = readBillingDay(part.caller());
        if (given == null && customer == null && day == 0) {
            return standard;
        }
        Plan named = find(customer != null && customer.name().isPresent() ? customer : given);
        Plan whole = overlay(overlay(day == 0 ? named : named.withBillingDay(day), given), customer);
        List<CompiledLimit> ready = whole.equals(Plan.standard()) ? standard : listed.get(whole);
        return ready != null ? ready : custom.get(whole, compiler::of);
    }

    /** The limits of a caller with no plan. */
    List<CompiledLimit> standard() {
        return standard;
    }

    /** The limits of every plan that the policy lists, and of none. */
    List<CompiledLimit> all() {
        List<CompiledLimit> all = new ArrayList<>(standard);
        listed.values().forEach(all::addAll);
        return all;
    }

    /** A name that the policy lacks may be a caller's text, so it is kept only for a plan that brings its own limits. */
    private Plan find(@Nullable Plan plan) {
        String name = plan == null ? null : plan.name().orElse(null);
        if (plan == null || name == null) {
            return Plan.standard();
        }
        Plan found = plans.find(name);
        return found != null ? found : plan.limits().isEmpty() ? Plan.standard() : Plan.named(name);
    }

    private Plan overlay(Plan under, @Nullable Plan over) {
        if (over == null) {
            return under;
        }
        Plan plan = under;
        for (Map.Entry<String, Limit> override : over.limits().entrySet()) {
            Limit base = policy.limits().get(override.getKey());
            if (base != null) {
                Limit replaced = LimitCompiler.overriding(under.limits().getOrDefault(override.getKey(), base), base);
                plan = plan.withLimit(override.getKey(), LimitCompiler.overriding(override.getValue(), replaced));
            } else if (!warned.getAndSet(true)) {
                // One resolver may serve several policies, so this need not be a mistake.
                LOG.warn(
                        "A plan overrides the limit {}, which the policy {} does not have; the override is ignored there",
                        Spelling.quote(override.getKey()),
                        policy.name());
            }
        }
        return over.billingDay().isPresent()
                ? plan.withBillingDay(over.billingDay().getAsInt())
                : plan;
    }

    private @Nullable Plan read(Caller caller, Identity who) {
        KeyExpression sources = plans.source();
        if (sources == null) {
            return null;
        }
        for (List<Source> alternative : sources.alternatives()) {
            PlanCache resolver = extractor.planResolver(alternative.get(0));
            Object value = resolver == null
                    ? extractor.read(alternative.get(0), caller)
                    : who.source() == 0 ? resolver.get(who) : null;
            if (value instanceof Plan plan) {
                return plan;
            }
            String name = value instanceof Enum<?> constant ? constant.name() : value == null ? "" : value.toString();
            if (!name.isBlank()) {
                return Plan.named(name);
            }
        }
        return null;
    }

    /** The day from the policy's source, or 0 if it gives none that is valid. */
    private int readBillingDay(Caller caller) {
        KeyExpression sources = plans.billingDaySource();
        Object value = sources == null ? null : extractor.first(sources, caller);
        if (value == null) {
            return 0;
        }
        try {
            int day = Integer.parseInt(value.toString().strip());
            return day >= 1 && day <= 31 ? day : 0;
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
