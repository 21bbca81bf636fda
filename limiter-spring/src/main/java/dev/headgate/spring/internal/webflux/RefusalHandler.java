package dev.headgate.spring.internal.webflux;

import dev.headgate.InvalidRequestException;
import dev.headgate.Permit;
import dev.headgate.RateLimitExceededException;
import dev.headgate.servlet.internal.response.LimiterExceptions;
import dev.headgate.servlet.internal.response.ProblemJson;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Answers for the limiter's exceptions as the servlet filter does, before Spring Boot makes a 500 of them. */
final class RefusalHandler implements WebExceptionHandler, Ordered {
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable thrown) {
        RuntimeException ours = LimiterExceptions.in(thrown);
        ServerHttpResponse response = exchange.getResponse();
        return Mono.deferContextual(entries -> {
            if (ours == null || response.isCommitted() || !entries.hasKey(LimitedExchange.class)) {
                return Mono.error(thrown);
            }
            LimitedExchange limited = entries.get(LimitedExchange.class);
            if (ours instanceof RateLimitExceededException refusal) {
                Permit refused = refusal.permit();
                limited.show(refused);
                return send(
                        response,
                        ProblemJson.statusOf(refused),
                        limited.problems().ofRefusal(refused));
            }
            int status = ((InvalidRequestException) ours).status();
            return send(response, status, limited.problems().ofInvalid(status, String.valueOf(ours.getMessage())));
        });
    }

    private static Mono<Void> send(ServerHttpResponse response, int status, byte[] body) {
        response.setStatusCode(HttpStatusCode.valueOf(status));
        HttpHeaders headers = response.getHeaders();
        headers.clearContentHeaders();
        headers.set(HttpHeaders.CONTENT_TYPE, ProblemJson.MEDIA_TYPE);
        headers.setContentLength(body.length);
        headers.setCacheControl("no-store");
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
