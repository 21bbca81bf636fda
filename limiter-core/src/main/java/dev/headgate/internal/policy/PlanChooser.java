package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Caller;
import dev.headgate.Limit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.api.LimitTable;
import dev.headgate.internal.api.PlanTable;
import dev.headgate.internal.api.Priorities;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.policy.PlanBasis.Guess;
import dev.headgate.internal.resolver.PlanCache;
import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the limits that one policy puts on one caller.
 *
 * <p>They come in layers, each over the one before: the policy's own; its plan of the name that was given; what the
 * call, source or resolver gave beside the name; the policy's entry for this customer; and an operator's override.
 */
final class PlanChooser {
    private static final Logger LOG = LoggerFactory.getLogger(PlanChooser.class);
    private static final int MAX_CUSTOM_PLANS = 10_000;

    /**
     * A caller's limits, and whether they are a guess, since the plan resolver has not answered.
     *
     * @param byRank the limits for each priority, or only for the highest if there is no headroom
     */
    record Choice(
            List<List<CompiledLimit>> byRank,
            boolean guessed,
            @Nullable String plan,
            PlanBasis basis) {
        List<CompiledLimit> limits() {
            return byRank.get(0);
        }

        List<CompiledLimit> limits(int rank) {
            return byRank.get(byRank.size() == 1 ? 0 : rank);
        }
    }

    private record Custom(PlanBasis basis, @Nullable Plan override) {}

    private final Policy policy;
    private final PlanTable plans;
    private final SourceExtractor extractor;
    private final @Nullable ValueSource planSource;
    private final @Nullable ValueSource daySource;
    private final boolean requestMayGiveDay;
    private final LimitCompiler compiler;
    private final Choice standard;

    private final IdentityHashMap<Plan, Choice> listed = new IdentityHashMap<>();
    private final Customers customers;

    /** Under a global key with weights, customers and resolvers know tenants, and nothing of the key. */
    private final boolean knowsOnlyTenants;

    private final AtomicBoolean warned = new AtomicBoolean();
    private final LogThrottle unfitOverrides = new LogThrottle();
    private final Cache<Custom, Choice> custom = Caffeine.newBuilder()
            .maximumSize(MAX_CUSTOM_PLANS)
            .executor(Runnable::run)
            .build();

    PlanChooser(
            Policy policy,
            KeyExtractor keys,
            SourceExtractor extractor,
            LimitCompiler compiler,
            MissingSources missing) {
        this.policy = policy;
        this.plans = API.unwrap(policy).plans();
        this.extractor = extractor;
        this.planSource = plans.source() == null
                ? null
                : new ValueSource(plans.source(), extractor, missing, "it gave none of them a plan");
        this.daySource = plans.billingDaySource() == null
                ? null
                : new ValueSource(plans.billingDaySource(), extractor, missing, "it gave none of them a billing day");
        this.requestMayGiveDay = plans.source() != null
                && plans.source().sources().anyMatch(source -> extractor.planResolver(source) == null)
                && policy.plans().values().stream()
                        .anyMatch(plan -> plan.billingDay().isPresent());
        this.compiler = compiler;
        this.standard = compile(new Custom(PlanBasis.STANDARD, null));

        policy.plans()
                .values()
                .forEach(plan -> listed.put(plan, compile(new Custom(new PlanBasis(plan, Guess.NONE), null))));
        this.knowsOnlyTenants = keys.sources().get(0).equals("global")
                && !API.unwrap(policy).tenants().weights().isEmpty();
        this.customers = new Customers(knowsOnlyTenants ? Map.of() : plans.customers(), keys);
    }

    private Choice compile(Custom wanted) {
        PlanBasis basis = wanted.basis();
        Plan override = wanted.override();
        if (override != null) {
            try {
                checkOverride(override);
                // The override says which plan it is, but not when the caller's month begins.
                boolean settles = basis.guess() == Guess.PLAN && changesPlan(override);
                Plan plan = overlay(changesPlan(override) ? changed(basis.plan(), override) : basis.plan(), override);
                return compile(plan, settles ? Guess.BILLING_DAY : basis.guess(), basis);
            } catch (IllegalArgumentException e) {
                if (unfitOverrides.isDue()) {
                    LOG.warn(
                            "An override does not fit the policy {} as this node has it, and is ignored: {}. Lift it, or set it anew",
                            policy.name(),
                            e.getMessage());
                }
            }
        }
        return compile(basis.plan(), basis.guess(), basis);
    }

    private Choice compile(Plan plan, Guess guess, PlanBasis basis) {
        Priorities priorities = API.unwrap(policy).priorities();
        int ranks = priorities.headroom().isEmpty() ? 1 : priorities.names().size();
        return new Choice(
                IntStream.range(0, ranks)
                        .mapToObj(rank -> compiler.of(plan, guess, basis, rank))
                        .toList(),
                guess == Guess.PLAN,
                plan.name().orElse(null),
                basis);
    }

    /** Throws if an operator's override names a plan or a limit that the policy lacks, or does not fit a limit. */
    void checkOverride(Plan override) {
        override.name().filter(name -> plans.find(name) == null).ifPresent(name -> {
            throw PlanTable.noSuchPlan(plans.byName(), name);
        });
        override.limits().forEach((name, limit) -> LimitTable.checkOverride(policy.limits(), name, limit));
    }

    /** One that says nothing at all means the policy's own limits. */
    private static boolean changesPlan(Plan override) {
        return override.name().isPresent() || override.equals(Plan.standard());
    }

    /** The override's plan in place of the caller's. They keep only their billing day. */
    private Plan changed(Plan own, Plan override) {
        Plan next = find(override);
        Plan plan = next.name().map(Plan::named).orElse(Plan.standard());
        for (Map.Entry<String, Limit> limit : next.limits().entrySet()) {
            plan = plan.withLimit(limit.getKey(), limit.getValue());
        }
        return own.billingDay().isPresent()
                ? plan.withBillingDay(own.billingDay().getAsInt())
                : plan;
    }

    /** The limits of a plan that was chosen earlier, under an operator's override if there is one. */
    Choice with(PlanBasis basis, @Nullable Plan override) {
        return custom.get(new Custom(basis, override), this::compile);
    }

    /** Whether plan resolvers alone give a caller's plan, so that it can be had without a request. */
    boolean needsOnlyTheKey() {
        KeyExpression source = plans.source();
        return source != null
                && daySource == null
                && source.sources().allMatch(each -> extractor.planResolver(each) != null);
    }

    /** Without a request, as for an operator or a job, a billing day that only a request would give is a guess. */
    Choice choose(CallPart part, Identity who, boolean withoutRequest) {
        PlanCache.Found found = part.plan() != null
                ? new PlanCache.Found(part.plan(), false)
                : read(part.caller(), knowsOnlyTenants ? null : who);
        Plan given = found.plan();
        Plan customer = customers.find(who);
        int day = readBillingDay(part.caller());
        // The file's own word on a customer's plan is no guess.
        boolean guessed =
                found.unknown() && (customer == null || customer.name().isEmpty());
        if (given == null && customer == null && day == 0 && !guessed && !withoutRequest) {
            return standard;
        }
        Plan named = find(customer != null && customer.name().isPresent() ? customer : given);
        Plan whole = overlay(overlay(day == 0 ? named : named.withBillingDay(day), given), customer);
        boolean dayUnknown = withoutRequest
                && whole.billingDay().isEmpty()
                && (daySource != null || (given == null && customer == null && requestMayGiveDay));
        Guess guess = guessed ? Guess.PLAN : dayUnknown ? Guess.BILLING_DAY : Guess.NONE;
        Choice ready = guess != Guess.NONE ? null : whole.equals(Plan.standard()) ? standard : listed.get(whole);
        return ready != null ? ready : custom.get(new Custom(new PlanBasis(whole, guess), null), this::compile);
    }

    /** The name of a tenant's plan, if they are known to have one. */
    @Nullable
    String planOfTenant(CallPart part, Identity tenant, @Nullable Plan customer) {
        Plan plan = customer != null && customer.name().isPresent()
                ? customer
                : part.plan() != null
                        ? part.plan()
                        : read(part.caller(), tenant).plan();
        return plan == null ? null : plan.name().orElse(null);
    }

    /** The limits of a caller with no plan. */
    List<CompiledLimit> standard() {
        return standard.limits();
    }

    /** The limits of every plan that the policy lists, and of none. */
    List<CompiledLimit> all() {
        List<CompiledLimit> all = new ArrayList<>(standard.limits());
        listed.values().forEach(choice -> all.addAll(choice.limits()));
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

    /** The first source that has a plan. It is a guess if a resolver before it has not answered. */
    private PlanCache.Found read(Caller caller, @Nullable Identity who) {
        if (planSource == null) {
            return PlanCache.Found.NONE;
        }
        boolean unknown = false;
        for (int i = 0; i < planSource.size(); i++) {
            PlanCache resolver = extractor.planResolver(planSource.source(i));
            PlanCache.Found resolved =
                    resolver != null && who != null && who.source() == 0 ? resolver.get(who) : PlanCache.Found.NONE;
            unknown |= resolved.unknown();
            Plan plan = resolver == null ? asPlan(planSource.read(i, caller)) : resolved.plan();
            if (plan != null) {
                return new PlanCache.Found(plan, unknown);
            }
        }
        return unknown ? PlanCache.Found.UNKNOWN : PlanCache.Found.NONE;
    }

    private static @Nullable Plan asPlan(@Nullable Object value) {
        if (value instanceof Plan plan) {
            return plan;
        }
        String name = value instanceof Enum<?> constant ? constant.name() : value == null ? "" : value.toString();
        return name.isBlank() ? null : Plan.named(name);
    }

    /** The day from the policy's source, or 0 if it gives none that is valid. */
    private int readBillingDay(Caller caller) {
        Object value = daySource == null ? null : daySource.first(caller);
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
