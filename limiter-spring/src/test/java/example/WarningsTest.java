package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.RateLimited;
import dev.headgate.testing.LogCapture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class WarningsTest {
    static class CallsItself {
        public void all() {
            one();
        }

        @RateLimited(limit = 1, window = "1m")
        public void one() {}
    }

    static class CallsItsProxy {
        private final ObjectProvider<CallsItsProxy> self;

        CallsItsProxy(ObjectProvider<CallsItsProxy> self) {
            this.self = self;
        }

        public void all() {
            self.getObject().one();
        }

        @RateLimited(limit = 1, window = "1m")
        public void one() {}
    }

    @Test
    void aCallThroughThisIsNamedAtStartUp() {
        try (LogCapture log = new LogCapture();
                AnnotationConfigApplicationContext context = Contexts.with(CallsItself.class, CallsItsProxy.class)) {
            assertThat(Contexts.granted(context.getBean(CallsItsProxy.class)::all))
                    .isOne();
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("WARN"))
                    .singleElement()
                    .asString()
                    .contains("CallsItself, all calls one", "another bean");
        }
    }

    @Test
    void rulesThatTheApplicationsOwnLimiterDoesNotReadAreNamed() {
        for (boolean own : List.of(false, true)) {
            try (LogCapture log = new LogCapture()) {
                Contexts.start(context -> {
                            context.getEnvironment()
                                    .getPropertySources()
                                    .addFirst(new MapPropertySource(
                                            "test", Map.of("headgate.policies.api.limit", "1/s")));
                            if (own) {
                                context.registerBean(
                                        Limiter.class, () -> Limiter.builder().build());
                            }
                        })
                        .close();
                assertThat(log.lines())
                        .filteredOn(line -> line.contains("[headgate.policies] do nothing"))
                        .hasSize(own ? 1 : 0);
            }
        }
    }
}
