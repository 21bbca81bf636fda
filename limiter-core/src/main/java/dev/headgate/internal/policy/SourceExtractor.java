package dev.headgate.internal.policy;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Caller;
import dev.headgate.Policy;
import dev.headgate.internal.model.CostRule;
import dev.headgate.internal.model.KeyExpression;
import dev.headgate.internal.model.Source;
import dev.headgate.internal.text.Spelling;
import java.security.Principal;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the sources that keys, costs and plans name from a caller. */
public final class SourceExtractor {
    private final Map<String, Function<Caller, ? extends @Nullable Object>> resolvers;
    private final Map<String, PlanCache> planResolvers;

    public SourceExtractor(
            Map<String, Function<Caller, ? extends @Nullable Object>> resolvers, Map<String, PlanCache> planResolvers) {
        this.resolvers = Map.copyOf(resolvers);
        this.planResolvers = Map.copyOf(planResolvers);
    }

    /** Throws if the policy names a resolver that is not registered, or a plan resolver for anything but its plan. */
    void check(Policy policy) {
        Set<String> all = new HashSet<>(resolvers.keySet());
        all.addAll(planResolvers.keySet());
        API.unwrap(policy).checkResolvers(all);
        Stream.concat(
                        Stream.of(
                                API.unwrap(policy).key(),
                                API.unwrap(policy).plans().billingDaySource()),
                        API.unwrap(policy).costs().values().stream().map(CostRule::source))
                .filter(Objects::nonNull)
                .flatMap(KeyExpression::sources)
                .filter(source -> planResolver(source) != null)
                .findFirst()
                .ifPresent(source -> {
                    throw new IllegalArgumentException("in the policy " + Spelling.quote(policy.name())
                            + ", the plan resolver " + Spelling.quote(source.name()) + " can only be the plan");
                });
    }

    @Nullable
    PlanCache planResolver(Source source) {
        return source.kind() == Source.Kind.RESOLVER ? planResolvers.get(source.name()) : null;
    }

    /** The value, or null if it is missing, blank or an empty optional. */
    @Nullable
    Object read(Source source, Caller caller) {
        Object value = switch (source.kind()) {
            case IP -> caller.ip();
            case PRINCIPAL -> caller.principal();
            case HEADER -> caller.header(source.name());
            case QUERY -> caller.query(source.name());
            case PATH -> caller.pathVariable(source.name());
            case ATTRIBUTE -> caller.attribute(source.name());
            case ARG -> caller.argument(source.name());
            case GLOBAL -> "";
            case RESOLVER ->
                Objects.requireNonNull(resolvers.get(source.name())).apply(caller);
        };
        if (value instanceof Optional<?> optional) {
            value = optional.orElse(null);
        }
        return source.kind() != Source.Kind.GLOBAL && value instanceof String text && text.isBlank() ? null : value;
    }

    @Nullable
    String text(Source source, Caller caller) {
        Object value = read(source, caller);
        return value == null ? null : value instanceof Principal principal ? principal.getName() : value.toString();
    }
}
