package dev.headgate.spring.internal.reactive;

import java.util.Set;
import java.util.stream.Stream;
import org.springframework.http.HttpEntity;

/** Tells a handler's result that is only the start of its work. Types are told by name, since each is optional. */
final class StreamedResponses {
    private static final Set<String> STREAMS = Set.of(
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.flow.Flow",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private static final ClassValue<Boolean> IS_STREAM = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return STREAMS.contains(type.getName())
                    || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                            .anyMatch(this::get);
        }
    };

    private StreamedResponses() {}

    static boolean includes(Object result) {
        Object body = result instanceof HttpEntity<?> entity ? entity.getBody() : result;
        return body != null && IS_STREAM.get(body.getClass());
    }
}
