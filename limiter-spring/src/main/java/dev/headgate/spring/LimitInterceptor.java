package dev.headgate.spring;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.annotation.CallScope;
import dev.headgate.internal.annotation.PermitFuture;
import dev.headgate.spring.internal.reactive.EventLoopWarning;
import dev.headgate.spring.internal.reactive.ReactiveInvocation;
import dev.headgate.spring.internal.reactive.ReactiveLibraries;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.function.SingletonSupplier;

/** Charges each call that comes through a bean's proxy, and ends its permit when its work is done. */
final class LimitInterceptor implements MethodInterceptor {
    private final SingletonSupplier<Limiter> limiter;

    LimitInterceptor(Supplier<Limiter> limiter) {
        this.limiter = SingletonSupplier.of(limiter);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Object target = call.getThis();
        Class<?> type = target == null ? call.getMethod().getDeclaringClass() : target.getClass();
        BeanLimits.Limited limited = BeanLimits.of(type).find(call.getMethod());
        // A bean that is offered again under a second name gets a second proxy.
        if (limited == null || proxyIn(target) != null) {
            return call.proceed();
        }
        if (limited.reactive() && call instanceof ProxyMethodInvocation repeatable) {
            return ReactiveInvocation.standIn(
                    repeatable, limited.method(), limited.handler(), limited.limits(), limiter.obtain());
        }
        if (ReactiveLibraries.REACTOR) {
            EventLoopWarning.check(limited.limits(), limiter.obtain());
        }
        CallScope.beginProxiedCall(limited.limits(), target, call.getArguments(), limiter.obtain());
        Object result;
        try {
            result = call.proceed();
        } catch (Throwable e) {
            end(limited);
            throw e;
        }
        if (!(result instanceof CompletionStage<?> stage)) {
            end(limited);
            return result;
        }
        Permit permit = CallScope.endCall();
        Class<?> declared = limited.method().getReturnType();
        if (declared == CompletionStage.class || declared == CompletableFuture.class) {
            return PermitFuture.of(stage, permit);
        }
        PermitFuture.closeAfter(stage, permit);
        return stage;
    }

    /** The proxy that charges calls to this bean, which may be inside other proxies, or null if there is none. */
    static @Nullable Advised proxyIn(@Nullable Object bean) {
        if (!(bean instanceof Advised proxy)) {
            return null;
        }
        return Arrays.stream(proxy.getAdvisors()).anyMatch(each -> each.getAdvice() instanceof LimitInterceptor)
                ? proxy
                : proxyIn(AopProxyUtils.getSingletonTarget(bean));
    }

    /** A handler that returns an emitter or a streaming body has only begun its work. */
    private static void end(BeanLimits.Limited limited) {
        if (limited.handler()) {
            CallScope.endCallWithResponse();
        } else {
            CallScope.endCall().close();
        }
    }
}
