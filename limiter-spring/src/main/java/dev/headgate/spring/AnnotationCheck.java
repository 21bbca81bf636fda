package dev.headgate.spring;

import dev.headgate.Limiter;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Stops start-up if a bean has an annotation that cannot work with the limiter, or that nothing would apply. A bean that
 * does not exist yet is judged by its declared type.
 */
final class AnnotationCheck implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final Limiter limiter;

    AnnotationCheck(ConfigurableListableBeanFactory beans, Limiter limiter) {
        this.beans = beans;
        this.limiter = limiter;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            Object singleton = beans.getSingleton(name);
            Object bean = singleton instanceof FactoryBean ? null : singleton;
            Class<?> type = bean != null ? limitedClass(bean) : beans.getType(name, false);
            if (type != null) {
                BeanLimits.of(type).methods().forEach(limited -> check(limited, type, bean));
                SelfCalls.warn(type);
            }
        }
    }

    /** The class that the interceptor sees, which may itself be a proxy. */
    private static Class<?> limitedClass(Object bean) {
        Advised proxy = LimitInterceptor.proxyIn(bean);
        Object target = proxy == null ? null : AopProxyUtils.getSingletonTarget(proxy);
        return target != null ? target.getClass() : AopProxyUtils.ultimateTargetClass(bean);
    }

    private void check(BeanLimits.Limited limited, Class<?> type, @Nullable Object bean) {
        limited.limits().check(limiter);
        String obstacle = obstacle(limited.method(), type, bean);
        if (obstacle != null && !limited.woven()) {
            throw BeanLimits.cannotWork(limited.method(), obstacle + ", or annotate it and weave its class");
        }
    }

    /** Why calls to the method would not be limited and what to do about it, or null if they are. */
    private static @Nullable String obstacle(Method method, Class<?> type, @Nullable Object bean) {
        if (AopUtils.isJdkDynamicProxy(bean) && bean instanceof Advised proxy) {
            boolean exposed = Arrays.stream(proxy.getProxiedInterfaces())
                    .flatMap(each -> Arrays.stream(each.getMethods()))
                    .anyMatch(each -> AopUtils.getMostSpecificMethod(each, type).equals(method));
            if (!exposed) {
                return "the bean's proxy has only the methods of its interfaces; declare it in one";
            }
        } else {
            int hiding = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
            // The methods of a generated class, such as a repository's, are final, and are called through an interface.
            if (hiding != 0 && !Proxy.isProxyClass(type)) {
                return "a proxy cannot intercept a " + Modifier.toString(hiding) + " method; remove that modifier";
            }
        }
        return bean == null || LimitInterceptor.proxyIn(bean) != null
                ? null
                : "the bean was made before proxies could be, as a BeanPostProcessor's dependencies are; inject it"
                        + " there with @Lazy";
    }
}
