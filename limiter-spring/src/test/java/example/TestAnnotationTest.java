package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Alert;
import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.ManualTimeSource;
import dev.headgate.spring.PlanResolver;
import dev.headgate.spring.test.AutoConfigureHeadgate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;

/** The rules name a Redis and a webhook that nothing listens on, under a policy that denies every call without Redis. */
@SpringBootTest(
        classes = TestAnnotationTest.Service.class,
        properties = {
            "headgate.config=classpath:admin.yaml",
            "headgate.redis.url=redis://127.0.0.1:1",
            "headgate.alerts.webhook=http://127.0.0.1:1/",
            "headgate.policies.api.limits.daily=2/day",
            "headgate.policies.api.limits.slots=1 concurrent",
            "headgate.policies.api.on-outage=deny",
            "headgate.policies.api.plan=plans"
        })
@AutoConfigureHeadgate
class TestAnnotationTest {
    static final List<Alert> ALERTS = new CopyOnWriteArrayList<>();
    static final List<String> LOOKED_UP = new CopyOnWriteArrayList<>();

    @EnableAutoConfiguration
    static class Service {
        @Bean
        PlanResolver plans() {
            return key -> {
                LOOKED_UP.add(key);
                return null;
            };
        }

        @Bean
        LimiterListener alerts() {
            return new LimiterListener() {
                @Override
                public void onAlert(Alert alert) {
                    ALERTS.add(alert);
                }
            };
        }
    }

    @Autowired
    Limiter limiter;

    @Autowired
    ManualTimeSource time;

    @RepeatedTest(2)
    void eachTestFindsNothingOfTheLast() {
        ALERTS.clear();
        LOOKED_UP.clear();
        assertThat(time.instant()).isEqualTo("2030-01-01T00:00:00Z");
        limiter.tryAcquire("api", "ann").close();
        limiter.tryAcquire("api", "ann").close();
        assertThat(limiter.tryAcquire("api", "ann").retryAfter()).hasValue(Duration.ofDays(1));
        await().until(() -> ALERTS.size() == 1);
        assertThat(LOOKED_UP).containsExactly("ann");

        time.advance(Duration.ofDays(1));
        assertThat(limiter.tryAcquire("api", "ann").granted())
                .as("a permit that is never closed")
                .isTrue();
        assertThat(limiter.acquireAsync(Call.to("api", "ann"), Duration.ofDays(9)))
                .isNotDone();
        limiter.block(Call.to("api", "ann"), Duration.ofDays(9), "left over");
    }

    @Nested
    class Inner {
        @RepeatedTest(2)
        void soDoesANestedOne() {
            assertThat(limiter.tryAcquire("api", "ann").remaining()).isZero();
            assertThat(limiter.usage("api", "ann").get(0).used()).isEqualTo(1);
        }
    }
}
