package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.spring.internal.reactive.ReactiveMvcConfiguration;
import dev.headgate.spring.internal.webflux.WebFluxConfiguration;
import dev.headgate.spring.internal.webflux.WebFluxWarnings;
import java.lang.reflect.Method;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/** Puts a proxy in front of each bean that has a limited method. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import({ProxyConfiguration.ProxyCreator.class, ReactiveMvcConfiguration.class, WebFluxConfiguration.class})
final class ProxyConfiguration {
    /**
     * After Spring Security's checks, so that a call which is denied spends nothing. Before transactions, so that a call
     * which is refused or waits holds no connection.
     */
    private static final int ORDER = 10_000;

    /** Advisors are made before ordinary beans can be, so the limiter is asked for at the first call. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    Advisor headgateAdvisor(ObjectProvider<Limiter> limiter) {
        DefaultPointcutAdvisor advisor =
                new DefaultPointcutAdvisor(new Limited(), new LimitInterceptor(limiter::getObject));
        advisor.setOrder(ORDER);
        return advisor;
    }

    @Bean
    AnnotationCheck headgateAnnotationCheck(ConfigurableListableBeanFactory beans, Limiter limiter) {
        return new AnnotationCheck(beans, limiter);
    }

    @Bean
    UnusedRules headgateUnusedRules(ApplicationContext context) {
        return new UnusedRules(context);
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    WebFluxWarnings headgateWebFluxWarnings(ApplicationContext context, Limiter limiter) {
        return new WebFluxWarnings(context, limiter, type -> BeanLimits.of(type).plainHandlers());
    }

    private static final class Limited extends StaticMethodMatcherPointcut {
        Limited() {
            setClassFilter(type -> BeanLimits.of(type).needsProxy());
        }

        @Override
        public boolean matches(Method method, Class<?> type) {
            return BeanLimits.of(type).find(method) != null;
        }
    }

    /** Limits must hold even where {@code spring.aop.auto} is off. */
    static final class ProxyCreator implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
