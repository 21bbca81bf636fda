package dev.headgate.servlet.internal.filter;

import dev.headgate.internal.annotation.AnnotatedLimits;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns, as a Jakarta REST application starts, of each resource class whose {@code @RateLimited} nothing will apply. */
public final class UnwovenResources implements DynamicFeature {
    private static final Logger LOG = LoggerFactory.getLogger(UnwovenResources.class);

    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    @Override
    public void configure(ResourceInfo resource, FeatureContext context) {
        Method method = resource.getResourceMethod();
        Class<?> type = method.getDeclaringClass();
        if ((AnnotatedLimits.isAnnotated(method) || AnnotatedLimits.isAnnotated(type))
                && !AnnotatedLimits.isWoven(type)
                && !mayBeABean(type)
                && warned.add(type.getName())) {
            LOG.warn(
                    "@RateLimited in {} limits nothing, since the class is not woven. Weave it with limiter-aspect, or give its path a policy with \"match\"",
                    type.getName());
        }
    }

    /** The Spring starter applies the annotations of beans, and checks them itself. */
    private static boolean mayBeABean(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader != null && loader.getResource("dev/headgate/spring/HeadgateAutoConfiguration.class") != null;
    }
}
