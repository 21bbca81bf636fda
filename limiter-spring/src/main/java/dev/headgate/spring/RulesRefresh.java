package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.internal.observe.Console;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Gives the {@code headgate.*} properties to the starter's limiter: at its start, and again when Spring Cloud has changed
 * the environment.
 */
final class RulesRefresh implements SmartApplicationListener {
    private static final Logger LOG = LoggerFactory.getLogger(RulesRefresh.class);

    /** By name, so that the starter needs nothing of Spring Cloud. */
    private static final String EVENT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private static final List<String> READ_ONCE = List.of(
            "enabled",
            "config",
            "use-redisson-bean",
            "use-spring-redis",
            "filter.before-authentication",
            "filter.suspend",
            "filter.max-blocked",
            "admin.path",
            "admin.token",
            "admin.role");

    private final ConfigurableEnvironment environment;
    private final RuleProperties properties;
    private final Map<String, @Nullable String> readOnce = new HashMap<>();
    private List<Console.Layer> inForce = List.of();
    private @Nullable Console console;

    RulesRefresh(ConfigurableEnvironment environment) {
        this.environment = environment;
        this.properties = new RuleProperties(environment);
    }

    /** The builder must have no overrides yet. */
    synchronized void addTo(LimiterBuilder builder) {
        inForce = properties.layers();
        inForce.forEach(layer -> builder.overrides(layer.source(), layer.settings()));
        READ_ONCE.forEach(name -> readOnce.put(name, own(name)));
    }

    synchronized Limiter keepUpToDate(Limiter limiter) {
        console = Console.of(limiter);
        return limiter;
    }

    private @Nullable String own(String name) {
        return Binder.get(environment).bind("headgate." + name, String.class).orElse(null);
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type.getName().equals(EVENT);
    }

    @Override
    public synchronized void onApplicationEvent(ApplicationEvent event) {
        if (console == null) {
            return;
        }
        for (String name : READ_ONCE) {
            if (!Objects.equals(readOnce.put(name, own(name)), own(name))) {
                LOG.warn("The change to headgate.{} takes effect at the next start", name);
            }
        }
        if (hasChanged() || console.reloadError() != null) {
            try {
                List<Console.Layer> read = new ArrayList<>();
                console.replaceOverrides(inForce.size(), () -> {
                    read.addAll(properties.layers());
                    return read;
                });
                inForce = read;
            } catch (IllegalArgumentException e) {
                // Thrown on, it would keep the refresh from the application's other listeners.
                LOG.error("The rules were not refreshed, and the last good ones stay in force. {}", e.getMessage());
            }
        }
    }

    private boolean hasChanged() {
        try {
            return !properties.layers().equals(inForce);
        } catch (IllegalArgumentException reportedByTheReload) {
            return true;
        }
    }
}
