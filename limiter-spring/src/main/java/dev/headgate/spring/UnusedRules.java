package dev.headgate.spring;

import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.ApplicationContext;

/** Warns of rules in properties that go unread, since the application has a limiter of its own. */
final class UnusedRules implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(UnusedRules.class);

    private final ApplicationContext context;

    UnusedRules(ApplicationContext context) {
        this.context = context;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (context.containsBean("headgateLimiter")) {
            return;
        }
        List<String> unused = Stream.of("config", "policies", "redis.url", "redis.config", "http", "alerts")
                .map("headgate."::concat)
                .filter(this::isSet)
                .toList();
        if (!unused.isEmpty()) {
            LOG.warn(
                    "The properties {} do nothing, since the application has a Limiter bean of its own. Remove that bean and use a LimiterCustomizer, or remove them",
                    unused);
        }
    }

    private boolean isSet(String property) {
        ConfigurationPropertyName name = ConfigurationPropertyName.of(property);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(context.getEnvironment())) {
            if (source.getConfigurationProperty(name) != null
                    || source.containsDescendantOf(name) == ConfigurationPropertyState.PRESENT) {
                return true;
            }
        }
        return false;
    }
}
