package dev.headgate.spring.internal.operations;

import dev.headgate.Limiter;
import dev.headgate.internal.observe.Console;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** A health component that is always up, since a limiter goes on without Redis, and an endpoint for the rules. */
@Configuration(proxyBeanMethods = false)
public final class ActuatorConfiguration {
    ActuatorConfiguration() {}

    private static Map<String, Object> healthDetails(Limiter limiter) {
        Console console = Console.of(limiter);
        Console.Storage storage = console.storage();
        Map<String, @Nullable Object> details = new LinkedHashMap<>();
        String outage = console.findOutage();
        details.put("counters", storage.shared() ? "redis" : "memory");
        if (storage.shared()) {
            details.put("redis", outage == null ? "up" : "down");
            details.put("cause", outage);
            details.put("lost", storage.lost());
        }
        details.put("policies", limiter.policies().size());
        details.put("reload-error", console.reloadError());
        Map<String, Object> present = new LinkedHashMap<>();
        details.forEach((name, value) -> Optional.ofNullable(value).ifPresent(known -> present.put(name, known)));
        return present;
    }

    /** As Boot's own condition, which Boot 4 has moved. */
    static final class HealthEnabled implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            return environment.getProperty(
                    "management.health.headgate.enabled",
                    boolean.class,
                    environment.getProperty("management.health.defaults.enabled", boolean.class, true));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    @Conditional(HealthEnabled.class)
    static final class OnBoot3 {
        @Bean
        @ConditionalOnMissingBean(name = "headgateHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator headgateHealthIndicator(Limiter limiter) {
            return () -> org.springframework.boot.actuate.health.Health.up()
                    .withDetails(healthDetails(limiter))
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    @Conditional(HealthEnabled.class)
    static final class OnBoot4 {
        @Bean
        @ConditionalOnMissingBean(name = "headgateHealthIndicator")
        org.springframework.boot.health.contributor.HealthIndicator headgateHealthIndicator(Limiter limiter) {
            return () -> org.springframework.boot.health.contributor.Health.up()
                    .withDetails(healthDetails(limiter))
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.annotation.Endpoint")
    static final class Endpoints {
        @Bean
        RulesEndpoint headgateEndpoint(Limiter limiter) {
            return new RulesEndpoint(limiter);
        }
    }
}
