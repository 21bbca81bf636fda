package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.LimiterListener;
import dev.headgate.micrometer.LimiterMetrics;
import dev.headgate.spring.internal.operations.ActuatorConfiguration;
import dev.headgate.spring.internal.operations.AdminConfiguration;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ResourceUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes the application's {@link Limiter}, unless it has one, and applies it to requests and to annotated beans. It is
 * public so that it can be excluded, ordered against, or imported into a test slice.
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "headgate.enabled", matchIfMissing = true)
@Import({ProxyConfiguration.class, ServletImports.class, ActuatorConfiguration.class, AdminConfiguration.class})
public final class HeadgateAutoConfiguration {
    HeadgateAutoConfiguration() {}

    @Bean
    RulesRefresh headgateRulesRefresh(ConfigurableEnvironment environment) {
        return new RulesRefresh(environment);
    }

    @Bean
    @ConditionalOnMissingBean
    Limiter headgateLimiter(ApplicationContext context, ConfigurableEnvironment environment, RulesRefresh properties)
            throws IOException {
        LimiterBuilder builder = Limiter.builder();
        readFile(
                builder,
                Binder.get(environment).bind("headgate.config", String.class).orElse(""),
                context);
        properties.addTo(builder);
        for (String name : context.getBeanNamesForType(SourceResolver.class)) {
            Supplier<SourceResolver> bean = atFirstUse(context, name, SourceResolver.class);
            builder.resolver(name, caller -> bean.get().resolve(caller));
        }
        for (String name : context.getBeanNamesForType(PlanResolver.class)) {
            Supplier<PlanResolver> bean = atFirstUse(context, name, PlanResolver.class);
            builder.planResolver(name, key -> bean.get().planOf(key));
        }
        context.getBeanProvider(LimiterListener.class).orderedStream().forEach(builder::listener);
        context.getBeanProvider(LimiterCustomizer.class).orderedStream().forEach(each -> each.customize(builder));
        return properties.keepUpToDate(builder.build());
    }

    /** For woven methods that run outside a request. */
    @Bean
    @Lazy(false)
    Limiter.Installation headgateInstallation(Limiter limiter) {
        return limiter.install();
    }

    @Bean
    @Lazy(false)
    ShutdownLifecycle headgateShutdown(Limiter limiter, ConfigurableApplicationContext context) {
        return new ShutdownLifecycle(limiter, context);
    }

    /** The service that looks plans up is often the one that tells the limiter when they change. */
    private static <T> Supplier<T> atFirstUse(ApplicationContext context, String name, Class<T> type) {
        return SingletonSupplier.of(() -> context.getBean(name, type))::obtain;
    }

    private static void readFile(LimiterBuilder builder, String location, ResourceLoader loader) throws IOException {
        if (location.isBlank()) {
            Resource usual = usualFile(loader);
            if (usual != null) {
                builder.config(usual.getURL());
            }
        } else if (ResourceUtils.isUrl(location)) {
            Resource named = loader.getResource(location);
            if (!named.exists()) {
                throw new IllegalArgumentException("headgate.config names " + location + ", which does not exist");
            }
            if (named.isFile()) {
                builder.config(named.getFile().toPath());
            } else {
                builder.config(named.getURL());
            }
        } else {
            builder.config(Path.of(location));
        }
    }

    private static @Nullable Resource usualFile(ResourceLoader loader) {
        return Stream.of("classpath:headgate.yaml", "classpath:headgate.yml")
                .map(loader::getResource)
                .filter(Resource::exists)
                .findFirst()
                .orElse(null);
    }

    /** Actuator binds every such bean to its registries. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Metrics {
        @Bean
        @ConditionalOnMissingBean
        LimiterMetrics headgateMetrics(Limiter limiter) {
            return new LimiterMetrics(limiter);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RedissonClient.class)
    @ConditionalOnBooleanProperty(name = "headgate.use-redisson-bean", matchIfMissing = true)
    static final class ApplicationsRedisson {
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        LimiterCustomizer headgateRedisson(ObjectProvider<RedissonClient> client) {
            return builder -> client.ifAvailable(builder::redisson);
        }
    }
}
