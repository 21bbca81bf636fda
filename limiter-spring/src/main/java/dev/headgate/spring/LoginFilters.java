package dev.headgate.spring;

import dev.headgate.internal.annotation.CallScope;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AbstractAuthenticationProcessingFilter;
import org.springframework.security.web.authentication.RememberMeServices;

/**
 * Has Spring Security's login filters report the results that {@link LoginEvents} would miss: a {@code ProviderManager} or
 * a filter that the application builds by hand publishes no events.
 *
 * <p>Such a filter tells its {@link RememberMeServices} of every result, whatever its handlers and with or without a
 * session, so those are wrapped.
 */
final class LoginFilters implements SmartInitializingSingleton {
    private final ObjectProvider<SecurityFilterChain> chains;

    LoginFilters(ObjectProvider<SecurityFilterChain> chains) {
        this.chains = chains;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (SecurityFilterChain chain : chains) {
            for (Filter filter : chain.getFilters()) {
                if (filter instanceof AbstractAuthenticationProcessingFilter login) {
                    login.setRememberMeServices(new Reporting(login.getRememberMeServices()));
                }
            }
        }
    }

    private record Reporting(RememberMeServices original) implements RememberMeServices {
        @Override
        public @Nullable Authentication autoLogin(HttpServletRequest request, HttpServletResponse response) {
            return original.autoLogin(request, response);
        }

        @Override
        public void loginFail(HttpServletRequest request, HttpServletResponse response) {
            CallScope.noteLogin(false);
            original.loginFail(request, response);
        }

        @Override
        public void loginSuccess(HttpServletRequest request, HttpServletResponse response, Authentication user) {
            CallScope.noteLogin(true);
            original.loginSuccess(request, response, user);
        }
    }
}
