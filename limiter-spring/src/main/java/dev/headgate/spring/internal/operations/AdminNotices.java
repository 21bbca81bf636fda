package dev.headgate.spring.internal.operations;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.http.Exemptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Says at start-up whether the admin page is on, and what would get in its way. */
final class AdminNotices implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(AdminNotices.class);
    private static final Set<String> KEYS = Set.of("path", "token", "role");

    private final AdminSettings settings;
    private final ApplicationContext context;
    private final Limiter limiter;

    AdminNotices(AdminSettings settings, ApplicationContext context, Limiter limiter) {
        this.settings = settings;
        this.context = context;
        this.limiter = limiter;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Set<String> given = Binder.get(context.getEnvironment())
                .bind("headgate.admin", Bindable.mapOf(String.class, Object.class))
                .orElse(Map.of())
                .keySet();
        for (String key : given) {
            // Boot's own check would print the value, which may be the token.
            if (!KEYS.contains(key.toLowerCase(Locale.ROOT))) {
                throw new IllegalArgumentException(
                        "headgate.admin." + key + " is not a property; there are path, token and role");
            }
        }
        if (settings.isOn() && context.containsBean("headgateAdminServlet")) {
            LOG.info("Serving {}", settings);
            warnOfLimits();
            warnOfMatchers();
        } else if (settings.isOn()) {
            LOG.warn(
                    "headgate.admin does nothing, since the admin page needs a servlet container. Use Actuator's headgate endpoint");
        } else if (!given.isEmpty()) {
            LOG.info("The admin page is off, since headgate.admin.token and headgate.admin.role are both blank");
        }
    }

    /** With only a token, the page's requests reach no filter of the limiter's. */
    private void warnOfLimits() {
        List<String> path = List.of((settings.path().substring(1) + "/api/fleet").split("/"));
        Predicate<List<String>> covers = routes -> Exemptions.parse(routes).covers("GET", path);
        List<String> limiting = limiter.policies().stream()
                .filter(policy -> covers.test(policy.match()) && !covers.test(policy.exempt()))
                .map(Policy::name)
                .toList();
        if (!settings.role().isEmpty()
                && !limiting.isEmpty()
                && !covers.test(limiter.http().exempt())) {
            LOG.warn(
                    "The policies {} also limit the admin page, which makes several requests a second. Add {}/** to headgate.http.exempt",
                    limiting,
                    settings.path());
        }
    }

    private void warnOfMatchers() {
        boolean guessesTheServlet = ClassUtils.isPresent(
                "org.springframework.security.web.util.matcher.AntPathRequestMatcher", context.getClassLoader());
        if (guessesTheServlet
                && !context.getEnvironment()
                        .getProperty("spring.mvc.servlet.path", "/")
                        .equals("/")) {
            LOG.warn(
                    "The admin page is a second servlet. Beside spring.mvc.servlet.path, Spring Security 6 then fails every request that meets requestMatchers(String). Give requestMatchers a PathPatternRequestMatcher");
        }
    }
}
