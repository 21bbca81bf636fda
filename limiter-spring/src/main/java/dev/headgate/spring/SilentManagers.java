package dev.headgate.spring;

import dev.headgate.internal.annotation.CallScope;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.security.authentication.AuthenticationEventPublisher;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;

/**
 * Has a {@link ProviderManager} bean that publishes no events report its failures, for the controllers that call it. The
 * application's own listeners hear no more than they did.
 */
final class SilentManagers implements BeanPostProcessor {
    /** It has a setter and no getter. */
    private static final String PUBLISHER = "eventPublisher";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ProviderManager manager && isSilent(manager)) {
            manager.setAuthenticationEventPublisher(new FailureReporter());
        }
        return bean;
    }

    /** The publisher that a manager starts with is a class nested in it. */
    private static boolean isSilent(ProviderManager manager) {
        DirectFieldAccessor fields = new DirectFieldAccessor(manager);
        Object publisher = fields.isReadableProperty(PUBLISHER) ? fields.getPropertyValue(PUBLISHER) : null;
        return publisher != null && publisher.getClass().getEnclosingClass() == ProviderManager.class;
    }

    private static final class FailureReporter implements AuthenticationEventPublisher {
        @Override
        public void publishAuthenticationSuccess(Authentication user) {}

        @Override
        public void publishAuthenticationFailure(AuthenticationException failure, Authentication attempt) {
            CallScope.noteLogin(false);
        }
    }
}
