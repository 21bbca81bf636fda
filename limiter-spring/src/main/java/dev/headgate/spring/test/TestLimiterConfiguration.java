package dev.headgate.spring.test;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.spring.HeadgateAutoConfiguration;
import dev.headgate.spring.LimiterCustomizer;
import java.time.Duration;
import java.time.Instant;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Puts the starter's limiter in memory and on a manual clock, after all that the application has set. */
@AutoConfiguration(after = HeadgateAutoConfiguration.class)
final class TestLimiterConfiguration {
    @Bean
    @ConditionalOnMissingBean
    ManualTimeSource headgateTime() {
        return new ManualTimeSource(Instant.parse("2030-01-01T00:00:00Z"));
    }

    @Bean
    LimiterCustomizer headgateInMemory(ManualTimeSource time) {
        return builder -> API.isolate(builder.timeSource(time).shutdownTimeout(Duration.ZERO));
    }

    @Bean
    FreshCounters.Start headgateTestStart(ApplicationContext context, Limiter limiter, ManualTimeSource time) {
        if (!context.containsBean("headgateLimiter")) {
            throw new IllegalStateException(
                    "@AutoConfigureHeadgate cannot set up a Limiter bean of the application's own; replace that bean with a LimiterCustomizer");
        }
        return new FreshCounters.Start(limiter, time, time.instant());
    }
}
