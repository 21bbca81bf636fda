package dev.headgate.internal.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import dev.headgate.testing.LogCapture;
import org.junit.jupiter.api.Test;

/** What needs no weaving. The rest is tested in limiter-aspect. */
class CallScopeTest {
    @RateLimited(policy = "chat")
    void ask(long estimate) {}

    @Test
    void aCostFromAnArgumentThatIsNotThereIsLoggedOnce() throws Exception {
        Policy chat = Policy.named("chat")
                .limit("100 tokens/h")
                .cost("tokens", "arg:estimat")
                .build();
        AnnotatedLimits limits = AnnotatedLimits.of(getClass().getDeclaredMethod("ask", long.class), null);
        try (Limiter limiter = Limiter.builder().policy(chat).build();
                Limiter.Installation installed = limiter.install();
                LogCapture log = new LogCapture()) {
            for (int i = 0; i < 2; i++) {
                CallScope.beginCall(limits, this, new Object[] {5L});
                CallScope.endCall().close();
            }
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .contains("WARN", "CallScopeTest.ask(long)", "arg:estimat,", "parameters are estimate");
        }
    }
}
