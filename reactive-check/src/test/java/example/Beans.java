package example;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.spring.HeadgateAutoConfiguration;
import dev.headgate.spring.LimiterCustomizer;
import java.time.Instant;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A context with the starter, some beans and no server, on a manual clock. */
public final class Beans implements AutoCloseable {
    public final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    public Beans(LimiterCustomizer rules, Class<?>... beans) {
        context.registerBean(
                "clock", LimiterCustomizer.class, () -> builder -> rules.customize(builder.timeSource(time)));
        context.register(beans);
        context.register(Configurations.getClasses(AutoConfigurations.of(HeadgateAutoConfiguration.class)));
        context.refresh();
    }

    public <T> T get(Class<T> type) {
        return context.getBean(type);
    }

    public long used(String policy, String key) {
        return get(Limiter.class).usage(policy, key).get(0).used();
    }

    @Override
    public void close() {
        context.close();
    }
}
