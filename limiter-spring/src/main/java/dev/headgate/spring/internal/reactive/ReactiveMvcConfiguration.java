package dev.headgate.spring.internal.reactive;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** For Spring MVC handlers that return a {@code Mono} or {@code Flux}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = {"reactor.core.publisher.Mono", "org.springframework.web.servlet.DispatcherServlet"})
public final class ReactiveMvcConfiguration {
    ReactiveMvcConfiguration() {}

    @Bean
    static BeanPostProcessor headgateMvcResults() {
        return new MvcResults();
    }
}
