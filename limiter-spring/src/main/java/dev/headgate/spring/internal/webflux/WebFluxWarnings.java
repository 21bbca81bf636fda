package dev.headgate.spring.internal.webflux;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.servlet.RefusalWriter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Says at start-up what has no effect under a WebFlux server, or has another than under a servlet container. */
public final class WebFluxWarnings implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(WebFluxWarnings.class);

    private final ApplicationContext context;
    private final Limiter limiter;
    private final Function<Class<?>, List<Method>> plainHandlers;

    /** The function gives a class's limited handlers that are not reactive. */
    public WebFluxWarnings(
            ApplicationContext context, Limiter limiter, Function<Class<?>, List<Method>> plainHandlers) {
        this.context = context;
        this.limiter = limiter;
        this.plainHandlers = plainHandlers;
    }

    @Override
    public void afterSingletonsInstantiated() {
        checkForwarding();
        for (String name : context.getBeanDefinitionNames()) {
            Class<?> type = context.getType(name, false);
            if (type != null) {
                plainHandlers.apply(type).forEach(WebFluxWarnings::warnOfPlainHandler);
            }
        }
        if (context.getBeanNamesForType(RefusalWriter.class, true, false).length > 0) {
            LOG.warn(
                    "The RefusalWriter bean does nothing under a WebFlux server. Write your own body in an @ExceptionHandler for RateLimitExceededException");
        }
    }

    /** Names the policies with a {@code match}, unless the same ones have been named. */
    static void checkMatches(Limiter limiter, Predicate<String> isFirst) {
        List<String> matching = limiter.policies().stream()
                .filter(policy -> !policy.match().isEmpty())
                .map(Policy::name)
                .toList();
        if (!matching.isEmpty() && isFirst.test("match " + matching)) {
            LOG.warn(
                    "\"match\" does nothing in the policies {}, since a WebFlux server has no rate limit filter. Remove it, and put @RateLimited(policy = \"{}\") on the controllers or methods that the policy is to limit",
                    matching,
                    matching.get(0));
        }
    }

    private static void warnOfPlainHandler(Method handler) {
        LOG.warn(
                "@RateLimited on {} cannot read the request, since under a WebFlux server only a reactive method has one: all callers share one counter, unless the key is an argument, and an @ExceptionHandler for Exception gets its refusals. Have it return a Mono or Flux, or make it a suspend function",
                ClassUtils.getQualifiedMethodName(handler));
    }

    private void checkForwarding() {
        Environment environment = context.getEnvironment();
        CloudPlatform cloud = CloudPlatform.getActive(environment);
        String strategy = environment.getProperty(
                "server.forward-headers-strategy", cloud != null && cloud.isUsingForwardHeaders() ? "native" : "none");
        if (!strategy.equalsIgnoreCase("none")
                && limiter.http().trustedProxies().isEmpty()) {
            LOG.warn(
                    "A client can choose its own address, and so its counter: under server.forward-headers-strategy={}, which Spring Boot turns on by itself on Kubernetes and other clouds, any peer's forwarding headers are believed. List your proxies in http.trusted-proxies",
                    strategy);
        }
    }
}
