package dev.headgate.spring;

import dev.headgate.internal.gate.AdaptedAttempt;
import dev.headgate.internal.gate.AdaptedCall;
import dev.headgate.internal.gate.UploadLengths;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Makes the attempts of one subscription to a {@code WebClient}'s request. */
final class WebClientSender {
    private final ClientRequest request;
    private final ExchangeFunction next;
    private final ContextView context;
    private volatile @Nullable HeldFlux latest;
    private volatile boolean cancelled;

    WebClientSender(ClientRequest request, ExchangeFunction next, ContextView context) {
        this.request = request;
        this.next = next;
        this.context = context;
    }

    /** A subscriber that cancels may have been given the response already, and will then never ask for its body. */
    Mono<ClientResponse> through(AdaptedCall call) {
        return Mono.fromFuture(() -> call.sendAsync(this::send))
                .onErrorMap(this::asClientWould)
                .doOnCancel(() -> {
                    cancelled = true;
                    giveUpIfUnread(latest);
                });
    }

    private CompletableFuture<ClientResponse> send(AdaptedAttempt attempt) {
        return Mono.defer(() -> next.exchange(requestFor(attempt)))
                .flatMap(response -> received(response, attempt))
                .contextWrite(context)
                .toFuture();
    }

    private ClientRequest requestFor(AdaptedAttempt attempt) {
        return ClientRequest.from(request)
                .headers(headers -> HeaderMaps.copyForUpstream(request.headers(), headers))
                .body((message, writing) -> request.body().insert(counting(message, attempt.tallyUpload()), writing))
                .build();
    }

    private static ClientHttpRequest counting(ClientHttpRequest message, UploadLengths.Tally tally) {
        return new ClientHttpRequestDecorator(message) {
            @Override
            public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
                // Connectors send a Mono in one piece, with its length.
                return super.writeWith(
                        body instanceof Mono ? body : counted(body).doOnTerminate(tally::ended));
            }

            @Override
            public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
                return super.writeAndFlushWith(
                        Flux.from(body).map(this::counted).doOnTerminate(tally::ended));
            }

            private Flux<? extends DataBuffer> counted(Publisher<? extends DataBuffer> part) {
                return Flux.from(part).doOnNext(buffer -> tally.add(buffer.readableByteCount()));
            }
        };
    }

    private Mono<ClientResponse> received(ClientResponse response, AdaptedAttempt attempt) {
        Flux<DataBuffer> body = response.bodyToFlux(DataBuffer.class);
        int status = response.statusCode().value();
        if (!attempt.answered(status, HeaderMaps.of(response.headers().asHttpHeaders()))) {
            boolean isEmpty = status == HttpStatus.NO_CONTENT.value()
                    || response.headers().contentLength().orElse(-1) == 0;
            return Mono.just(isEmpty ? response : withBody(response, held(body, attempt)));
        }
        return ErrorFlux.readStartOf(body).map(error -> {
            attempt.errorBody(error.start());
            return withBody(response, error.hasMore() ? held(error.whole(), attempt) : error.whole());
        });
    }

    private Flux<DataBuffer> held(Flux<DataBuffer> body, AdaptedAttempt attempt) {
        HeldFlux held = new HeldFlux(body, attempt.holdForBody());
        latest = held;
        if (cancelled) {
            giveUpIfUnread(held);
        }
        return held.flux();
    }

    private static void giveUpIfUnread(@Nullable HeldFlux body) {
        if (body != null) {
            body.giveUpIfUnread();
        }
    }

    /** The builder's other way to set a body would consume the old one. */
    private static ClientResponse withBody(ClientResponse response, Flux<DataBuffer> body) {
        return response.mutate().body(old -> body).build();
    }

    private Throwable asClientWould(Throwable failure) {
        HttpTimeoutException timeout = AdaptedCall.asTimeout(failure);
        return timeout == null
                ? failure
                : new WebClientRequestException(timeout, request.method(), request.url(), request.headers());
    }
}
