package dev.headgate.spring.internal.redis;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Applies {@code headgate.use-spring-redis}, whether or not Spring Data Redis is there. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "headgate.enabled", matchIfMissing = true)
public final class SpringRedisAutoConfiguration {
    SpringRedisAutoConfiguration() {}

    @Bean
    @Lazy(false)
    RedisChoice headgateRedisChoice(ApplicationContext context) {
        return new RedisChoice(context);
    }
}
