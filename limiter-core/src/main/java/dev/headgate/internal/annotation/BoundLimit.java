package dev.headgate.internal.annotation;

import dev.headgate.Call;
import dev.headgate.Caller;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One annotation of one method, with the policy that it means to one limiter. */
final class BoundLimit {
    private static final Pattern ARGUMENT = Pattern.compile("(?i)(?:^|[|+])\\s*arg\\s*:\\s*([^|+\\s]+)");

    private final DeclaredLimit declared;
    private final Policy policy;
    private final int[] keyPositions;

    private BoundLimit(DeclaredLimit declared, Policy policy, int[] keyPositions) {
        this.declared = declared;
        this.policy = policy;
        this.keyPositions = keyPositions;
    }

    /** Throws an {@link IllegalArgumentException} if the annotation cannot work with this limiter. */
    static BoundLimit of(DeclaredLimit declared, LimitedMethod method, Limiter limiter) {
        Policy policy = declared.own();
        if (policy == null) {
            policy = limiter.policy(declared.name());
        } else {
            limiter.check(policy);
        }
        int[] keyPositions = ARGUMENT.matcher(policy.key())
                .results()
                .mapToInt(source -> method.requirePosition(source.group(1)))
                .toArray();
        SharedNames.claim(limiter, declared, method);
        return new BoundLimit(declared, policy, keyPositions);
    }

    DeclaredLimit declared() {
        return declared;
    }

    Policy policy() {
        return policy;
    }

    boolean isKeyedByArgument() {
        return keyPositions.length > 0;
    }

    boolean isKeyedBy(int position) {
        for (int keyPosition : keyPositions) {
            if (keyPosition == position) {
                return true;
            }
        }
        return false;
    }

    RequiredCall due(Caller caller) {
        Call call = Call.to(policy, caller);
        Cost cost = declared.cost();
        if (cost != null) {
            call = call.withCost(cost);
        }
        return RequiredCall.of(call, policy, declared.maxWait());
    }

    /** Whether this limit and the other, each with its call's arguments, charge the same counter. */
    boolean countsTheSameAs(@Nullable Object[] arguments, BoundLimit other, @Nullable Object[] otherArguments) {
        if (!policy.name().equals(other.policy.name()) || !policy.key().equals(other.policy.key())) {
            return false;
        }
        for (int i = 0; i < keyPositions.length; i++) {
            if (!Objects.deepEquals(arguments[keyPositions[i]], otherArguments[other.keyPositions[i]])) {
                return false;
            }
        }
        return true;
    }
}
