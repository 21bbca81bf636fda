package dev.headgate.spring.internal.operations;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.RulesReport;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Shows the rules that this node has in force. It changes nothing, and shows no customer's key. */
@Endpoint(id = "headgate")
public final class RulesEndpoint {
    private final Limiter limiter;

    RulesEndpoint(Limiter limiter) {
        this.limiter = limiter;
    }

    @ReadOperation
    public Map<String, @Nullable Object> rules() {
        return RulesReport.of(limiter.policies(), Console.of(limiter), RulesEndpoint::masked);
    }

    /** What a client must send to be excused is a secret, and an endpoint has no token of its own. */
    private static String masked(String condition) {
        return condition.replaceFirst("(?is)^([^=]*(?:header|cookie|query|form|json):[^=]*=).*", "$1 ***");
    }
}
