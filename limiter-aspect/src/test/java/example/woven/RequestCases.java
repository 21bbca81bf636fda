package example.woven;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Caller;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import dev.headgate.internal.annotation.CallScope;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Woven methods inside the scope that a filter opens for a request. */
class RequestCases extends Cases {
    private final List<Permit> reported = new ArrayList<>();

    @Override
    Policy[] policies() {
        return new Policy[] {Policy.named("chat").key("ip").limit("6/h").build()};
    }

    private CallScope request(Limiter of, String ip) {
        Caller caller = new Caller() {
            @Override
            public String ip() {
                return ip;
            }
        };
        return new CallScope(of, caller, reported::add);
    }

    private static int grantedIn(CallScope request, Runnable call) {
        try (CallScope.Entry entry = request.enter()) {
            return granted(call);
        }
    }

    @RateLimited(limit = 2, window = "1h")
    void byDefaultKey() {}

    @Test
    void theRequestGivesTheKeyAndHearsOfEachDecision() {
        assertThat(grantedIn(request(limiter, "192.0.2.1"), this::byDefaultKey)).isEqualTo(2);
        assertThat(reported).hasSize(20).filteredOn(Permit::granted).hasSize(2);
        assertThat(grantedIn(request(limiter, "192.0.2.1"), this::byDefaultKey)).isZero();
        assertThat(grantedIn(request(limiter, "192.0.2.2"), this::byDefaultKey)).isEqualTo(2);
        assertThat(granted(this::byDefaultKey)).isEqualTo(2);
    }

    @Test
    void theRequestsLimiterComesBeforeTheInstalledOne() {
        assertThat(grantedIn(request(limiter, "192.0.2.1"), this::byDefaultKey)).isEqualTo(2);
        try (Limiter other = Limiter.builder().timeSource(time).build()) {
            assertThat(grantedIn(request(other, "192.0.2.1"), this::byDefaultKey))
                    .isEqualTo(2);
        }
    }

    @RateLimited(policy = "chat")
    Permit chat() {
        return Permit.current();
    }

    @Test
    void aPolicyThatMatchedTheRequestPaysForTheFirstCallOnly() {
        CallScope request = request(limiter, "192.0.2.1");
        Permit paid = limiter.tryAcquire("chat", "the filter's key");
        request.paid("chat");
        request.paidWith(paid);
        try (CallScope.Entry entry = request.enter()) {
            assertThat(chat()).isSameAs(paid);
            assertThat(granted(this::chat)).isEqualTo(6);
        }
    }

    @Test
    void anExemptRequestIsNotCharged() {
        CallScope request = request(limiter, "192.0.2.1");
        request.exempt(policy -> true);
        assertThat(grantedIn(request, this::byDefaultKey)).isEqualTo(20);
    }
}
