package dev.headgate.spring.internal.webflux;

import dev.headgate.Limiter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** For an application whose server is WebFlux's. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
public final class WebFluxConfiguration {
    WebFluxConfiguration() {}

    @Bean
    ExchangeDecorator headgateExchangeDecorator(Limiter limiter) {
        return new ExchangeDecorator(limiter);
    }

    @Bean
    CallerFilter headgateCallerFilter() {
        return new CallerFilter();
    }

    @Bean
    RefusalHandler headgateRefusalHandler() {
        return new RefusalHandler();
    }

    @Bean
    RefusalAdapter headgateRefusalAdapter(ApplicationContext context) {
        return new RefusalAdapter(context);
    }
}
