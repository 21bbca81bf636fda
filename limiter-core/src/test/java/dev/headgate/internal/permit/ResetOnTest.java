package dev.headgate.internal.permit;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Permit;
import dev.headgate.RulesException;
import dev.headgate.internal.model.Login;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

class ResetOnTest {
    private static final String RULES = """
            policies:
              login:
                key: header:user | ip
                limits: { tries: 2/h sliding-log, running: 5 concurrent }
                count-only: 401
                reset-on: 2xx
                lockout: [5h, 9h]
              plain: { key: principal, limit: 5/h, reset-on: 204 }
              trial: { key: principal, limit: 5/h, reset-on: 204, mode: shadow }
              api: { key: principal, limit: 5/h, refund-on: 401 }
            """;
    private static final Call ANN = Call.to("login", caller("header:user", "ann"));

    private static void answer(Limiter limiter, Call call, int... statuses) {
        for (int status : statuses) {
            answer(limiter, call, status, Login.UNKNOWN);
        }
    }

    private static void answer(Limiter limiter, Call call, int status, Login first, Login... later) {
        Permit permit = limiter.tryAcquire(call);
        assertThat(permit.granted()).isTrue();
        DecidedPermit.of(permit).noteLogin(first);
        Stream.of(later).forEach(DecidedPermit.of(permit)::noteLogin);
        permit.finish(status);
        soon(() -> assertThat(limiter.usage(call).get(0).reserved()).isZero());
    }

    @OnBothStores
    void aGoodLoginForgetsTheFailuresOfItsKeyAlone(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call bob = Call.to("login", caller("header:user", "bob"));
        answer(limiter, bob, 401);
        answer(limiter, ANN, 401, 302);
        assertUsed(limiter, ANN, 1, 0);
        answer(limiter, ANN, 200);
        assertUsed(limiter, ANN, 0, 0);
        assertUsed(limiter, bob, 1, 0);
    }

    @OnManualClock
    void aGoodLoginForgetsEarlierLockOuts(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (int round = 0; round < 2; round++) {
            answer(limiter, ANN, 401, 401);
            assertThat(limiter.tryAcquire(ANN).retryAfter()).contains(Duration.ofHours(5));
            nodes.time.advance(Duration.ofHours(5));
            answer(limiter, ANN, 200);
        }
    }

    @OnBothStores
    void aKeyThatFellBackToTheAddressIsNeverReset(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        Call nameless = Call.to("login", caller("ip", "192.0.2.1"));
        answer(limiter, nameless, 401, 200);
        assertUsed(limiter, nameless, 1, 0);
    }

    @OnBothStores
    void theSlotsOfOtherCallsStayHeld(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        try (Permit running = limiter.tryAcquire(ANN)) {
            answer(limiter, ANN, 200);
            assertUsed(limiter, ANN, 0, 1);
            assertThat(running.granted()).isTrue();
        }
    }

    @OnBothStores
    void aSingleBucketAndAShadowAreResetToo(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        for (Call call : List.of(Call.to("plain", "ann"), Call.to("trial", "ann"))) {
            answer(limiter, call, 200, 200);
            assertUsed(limiter, call, 2);
            answer(limiter, call, 204);
            assertUsed(limiter, call, 0);
        }
    }

    @OnBothStores
    void whatCameOfThePasswordGoesBeforeARedirect(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        answer(limiter, ANN, 302, Login.FAILED);
        assertUsed(limiter, ANN, 1, 0);
        answer(limiter, ANN, 403, Login.SUCCEEDED);
        assertUsed(limiter, ANN, 1, 0);
        answer(limiter, ANN, 302, Login.SUCCEEDED);
        assertUsed(limiter, ANN, 0, 0);
        answer(limiter, ANN, 200, Login.FAILED, Login.SUCCEEDED);
        assertUsed(limiter, ANN, 1, 0);
    }

    @OnManualClock
    void aWrongPasswordBuysNoRefund(Nodes nodes) {
        Limiter limiter = nodes.start(RULES);
        answer(limiter, Call.to("api", "ann"), 200, Login.FAILED);
        assertUsed(limiter, Call.to("api", "ann"), 1);
    }

    @OnManualClock
    void aResetThatWouldHelpAGuesserOrDoNothingStopsStartUp(Nodes nodes) {
        Map.of(
                        "match: /a, limit: 5/h, reset-on: 2xx", "names an account",
                        "key: global, limit: 5/h, reset-on: 2xx", "names an account",
                        "key: ip + host + path, limit: 5/h, reset-on: 2xx", "names an account",
                        "key: ip | principal, limit: 5/h, reset-on: 2xx", "names an account",
                        "limit: 5 concurrent, reset-on: 2xx", "never reset",
                        "limit: 5/h, count-only: 4xx, reset-on: 200-401", "400 is under both",
                        "limit: 5/h, reset-on: []", "is missing",
                        "limit: 5/h, reset-on: ok", "is no status")
                .forEach((policy, cause) -> assertThatThrownBy(() -> nodes.start("policies:\n  p: { " + policy + " }"))
                        .isInstanceOf(RulesException.class)
                        .hasMessageContainingAll(":2: policies.p.reset-on", cause));
    }
}
