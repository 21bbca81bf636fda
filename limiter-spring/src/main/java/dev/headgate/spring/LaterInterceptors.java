package dev.headgate.spring;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;

/**
 * The part of a chain of interceptors that comes after the gate's.
 *
 * <p>Spring 7's can be run again. Spring 6 walks one iterator, so a second run would go straight to the upstream, without
 * the credentials or signature that a later interceptor adds. There the rest of the iterator is taken out and chained
 * anew, and Spring's own execution is left with only the sending to do.
 *
 * @param repeatable whether each run passes all of the interceptors
 */
record LaterInterceptors(ClientHttpRequestExecution execution, boolean repeatable) {
    private static final String SPRING_6_EXECUTION =
            "org.springframework.http.client.InterceptingClientHttpRequest$InterceptingRequestExecution";

    static LaterInterceptors of(ClientHttpRequestExecution execution) {
        if (!execution.getClass().getName().equals(SPRING_6_EXECUTION)) {
            return new LaterInterceptors(execution, true);
        }
        Iterator<?> remaining;
        try {
            Field field = execution.getClass().getDeclaredField("iterator");
            field.setAccessible(true);
            remaining = (Iterator<?>) field.get(execution);
        } catch (ReflectiveOperationException | RuntimeException closedToReflection) {
            return new LaterInterceptors(execution, false);
        }
        List<ClientHttpRequestInterceptor> lastFirst = new ArrayList<>();
        remaining.forEachRemaining(interceptor -> lastFirst.add(0, (ClientHttpRequestInterceptor) interceptor));
        ClientHttpRequestExecution chain = execution;
        for (ClientHttpRequestInterceptor interceptor : lastFirst) {
            ClientHttpRequestExecution next = chain;
            chain = (request, body) -> interceptor.intercept(request, body, next);
        }
        return new LaterInterceptors(chain, true);
    }
}
