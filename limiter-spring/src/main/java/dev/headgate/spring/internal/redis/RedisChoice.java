package dev.headgate.spring.internal.redis;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.LimiterBuilder;
import dev.headgate.spring.LimiterCustomizer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Gives the limiter Spring's Redis if the application asks for that, and has it warn of an unused Redis if the application
 * says nothing. It names no type of an optional library.
 */
final class RedisChoice implements LimiterCustomizer, Ordered, SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(RedisChoice.class);
    private static final String PROPERTY = "headgate.use-spring-redis";
    private static final String REDIS_HEALTH = "management.health.redis.enabled";
    private static final String FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";

    private final ApplicationContext context;
    private final @Nullable Boolean wanted;
    private volatile boolean applied;

    RedisChoice(ApplicationContext context) {
        this.context = context;
        this.wanted = Binder.get(context.getEnvironment())
                .bind(PROPERTY, Boolean.class)
                .orElse(null);
    }

    /** After the customizer that gives a {@code RedissonClient} bean, so that this one wins. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public void customize(LimiterBuilder builder) {
        applied = true;
        if (wanted == null) {
            String cure = cure();
            if (cure != null) {
                API.warnOfUnusedRedis(builder, cure + "; or set " + PROPERTY + "=false to keep them in memory");
            }
        } else if (wanted) {
            if (!isPresent(FACTORY) || !isPresent("io.lettuce.core.RedisClient")) {
                throw new IllegalStateException(PROPERTY + "=true needs Spring Data Redis with Lettuce; add"
                        + " spring-boot-starter-data-redis, and do not exclude io.lettuce:lettuce-core");
            }
            builder.lettuce(ConnectionFactories.redisOf(context));
        }
    }

    /** Null if the application has no Redis. */
    private @Nullable String cure() {
        if (!beansOf("org.redisson.api.RedissonClient").isEmpty()) {
            return "To share the counters, set headgate.use-redisson-bean=true";
        }
        List<String> factories = beansOf(FACTORY);
        if (factories.isEmpty()) {
            return null;
        }
        return factories.stream().allMatch(this::isJedis)
                ? "Headgate cannot use Jedis, so to share the counters, add org.redisson:redisson and set headgate.redis.url"
                : "To share the counters, set " + PROPERTY + "=true";
    }

    private boolean isJedis(String bean) {
        Class<?> type = context.getType(bean, false);
        return type != null && type.getSimpleName().startsWith("Jedis");
    }

    /** It creates none of them. */
    private List<String> beansOf(String type) {
        return isPresent(type)
                ? List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                        context, ClassUtils.resolveClassName(type, context.getClassLoader()), true, false))
                : List.of();
    }

    private boolean isPresent(String type) {
        return ClassUtils.isPresent(type, context.getClassLoader());
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (Boolean.TRUE.equals(wanted)
                && context.containsBean("redisHealthContributor")
                && !context.getEnvironment().containsProperty(REDIS_HEALTH)) {
            LOG.warn(
                    "Headgate goes on while Redis is away, but Boot's own redis component then takes /actuator/health down, or holds it up. Set {}=false, or to true if your probes should fail with Redis or use /actuator/health/readiness",
                    REDIS_HEALTH);
        }
        if (Boolean.TRUE.equals(wanted) && !applied && !context.containsBean("headgateLimiter")) {
            LOG.warn(
                    "{}=true does nothing, since the application has a Limiter bean of its own. Remove that bean and use a"
                            + " LimiterCustomizer, or remove the property",
                    PROPERTY);
        }
    }
}
