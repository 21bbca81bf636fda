package dev.headgate.spring;

import dev.headgate.internal.annotation.CallScope;
import org.springframework.context.ApplicationListener;
import org.springframework.security.authentication.event.AbstractAuthenticationEvent;
import org.springframework.security.authentication.event.AbstractAuthenticationFailureEvent;
import org.springframework.security.authentication.event.InteractiveAuthenticationSuccessEvent;
import org.springframework.security.web.authentication.AbstractAuthenticationProcessingFilter;

/**
 * Tells a request's permits of Spring Security's authentication events, since a form login redirects whatever its result.
 *
 * <p>Only a login filter's success counts. A guesser can send their own bearer token or remember-me cookie beside another
 * user's name, and that must not reset the other's counter.
 */
final class LoginEvents implements ApplicationListener<AbstractAuthenticationEvent> {
    @Override
    public void onApplicationEvent(AbstractAuthenticationEvent event) {
        if (event instanceof AbstractAuthenticationFailureEvent) {
            CallScope.noteLogin(false);
        } else if (event instanceof InteractiveAuthenticationSuccessEvent success
                && AbstractAuthenticationProcessingFilter.class.isAssignableFrom(success.getGeneratedBy())) {
            CallScope.noteLogin(true);
        }
    }

    /** The permits are found through the request's thread. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
