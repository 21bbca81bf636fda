package dev.headgate.spring.test;

import dev.headgate.ManualTimeSource;
import dev.headgate.spring.HeadgateAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.test.context.TestPropertySource;

/**
 * Gives a {@code @SpringBootTest}, or a slice such as {@code @WebMvcTest}, the application's own rules on counters in
 * memory. It contacts no Redis and no webhook.
 *
 * <p>The limiter's clock is a {@link ManualTimeSource} bean, to inject and advance. Each test begins at
 * 2030-01-01T00:00:00Z, or at the start of the test's own such bean, with no use counted, no caller blocked and no plan
 * remembered. So tests that share a context must not run at the same time.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration({HeadgateAutoConfiguration.class, TestLimiterConfiguration.class})
@TestPropertySource(
        properties = {"headgate.enabled=true", "headgate.use-spring-redis=false", "headgate.use-redisson-bean=false"})
public @interface AutoConfigureHeadgate {}
