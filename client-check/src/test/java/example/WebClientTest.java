package example;

import static example.LoopbackApi.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.GateBusyException;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.Plan;
import dev.headgate.Policy;
import dev.headgate.spring.WebClientGateFilter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** On Reactor Netty, where no other connector is named. */
class WebClientTest extends AdapterContract {
    private final WebClient client = WebClient.builder()
            .filter(new WebClientGateFilter(request -> gate))
            .filter((request, next) -> next.exchange(ClientRequest.from(request)
                    .header("X-Later", String.valueOf(later.incrementAndGet()))
                    .build()))
            .build();

    @Override
    CompletableFuture<OpenResponse> post(Map<String, String> headers) {
        return client.post()
                .uri(url)
                .headers(all -> headers.forEach(all::add))
                .bodyValue("prompt")
                .retrieve()
                .onStatus(any -> true, response -> Mono.empty())
                .toEntityFlux(DataBuffer.class)
                .map(entity -> open(entity.getStatusCode().value(), entity.getBody()))
                .toFuture();
    }

    private static OpenResponse open(int status, Flux<DataBuffer> body) {
        AtomicBoolean subscribed = new AtomicBoolean();
        Flux<DataBuffer> once = Flux.defer(() -> subscribed.getAndSet(true) ? Flux.empty() : body);
        return new OpenResponse(
                status,
                () -> DataBufferUtils.subscriberInputStream(once, 1),
                () -> once.subscribe(DataBufferUtils::release).dispose());
    }

    private Mono<String> get() {
        return client.get().uri(url).retrieve().bodyToMono(String.class);
    }

    @Test
    void nothingHappensBeforeASubscriptionAndEachIsACall() {
        Mono<String> call = get();
        assertThat(tokens()).isZero();
        assertThat(call.repeat(1).collectList().block()).containsExactly("ok", "ok");
        assertThat(tokens()).isEqualTo(200);
        assertThat(slots()).isZero();
    }

    @Test
    void errorsAreSignalledAsTheyWouldBe() {
        upstream.answers(status(404, "no such model"));
        assertThatThrownBy(get()::block)
                .isInstanceOfSatisfying(
                        WebClientResponseException.NotFound.class,
                        e -> assertThat(e.getResponseBodyAsString()).isEqualTo("no such model"));
        gate = gate.withMaxWait(Duration.ZERO);
        try (Permit other = limiter.tryAcquire("llm", "large")) {
            assertThatThrownBy(get()::block).isInstanceOf(GateBusyException.class);
        }
    }

    @Test
    void aBodyThatIsIgnoredFreesItsSlot() {
        client.get().uri(url).retrieve().toBodilessEntity().block();
        assertThat(slots()).isZero();
        client.get().uri(url).retrieve().bodyToMono(Void.class).block();
        slotIsFreed();
        client.get().uri(url).exchangeToMono(response -> Mono.just("")).block();
        assertThat(slots()).isZero();
    }

    @Test
    void cancellingBetweenTheHeadAndTheBodyFreesTheSlot() {
        upstream.answers(upstream.unending(200, "one"));
        CompletableFuture<Boolean> head = new CompletableFuture<>();
        Disposable call = client.get()
                .uri(url)
                .exchangeToMono(response -> Mono.never().doOnSubscribe(now -> head.complete(true)))
                .subscribe();
        head.join();
        assertThat(slots()).isOne();
        call.dispose();
        assertThat(slots()).isZero();
        upstreamIsDisconnected();
    }

    @Test
    void eachAttemptHasTheSubscribersContext() {
        List<String> users = new CopyOnWriteArrayList<>();
        upstream.answers(status(429, ""), status(200, "ok"));
        client.mutate()
                .filter((request, next) -> Mono.deferContextual(context -> {
                    users.add(context.get("user"));
                    return next.exchange(request);
                }))
                .build()
                .get()
                .uri(url)
                .retrieve()
                .toBodilessEntity()
                .contextWrite(context -> context.put("user", "ann"))
                .block();
        assertThat(users).containsExactly("ann", "ann");
    }

    @Test
    void anEventLoopWaitsNeitherForAPlanNorForAPermit() throws Exception {
        CompletableFuture<Plan> plan = new CompletableFuture<>();
        limiter.close();
        limiter = Limiter.builder()
                .planResolver("billing", customer -> plan.join(), Duration.ofMinutes(1), Duration.ofSeconds(20))
                .policy(Policy.named("llm")
                        .limit("1 concurrent")
                        .planSource("billing")
                        .queue(1, "20s")
                        .build())
                .build();
        gate = limiter.gate("llm", "large");
        Scheduler scheduler = Schedulers.newSingle("loop");
        try {
            CompletableFuture<String> call = get().subscribeOn(scheduler).toFuture();
            assertThat(Mono.just("free").publishOn(scheduler).block(Duration.ofSeconds(5)))
                    .isEqualTo("free");
            plan.complete(Plan.standard());
            assertThat(call.get()).isEqualTo("ok");
            try (Permit other = limiter.tryAcquire("llm", "large")) {
                call = get().subscribeOn(scheduler).toFuture();
                soon(() -> assertThat(queued()).isOne());
                assertThat(Mono.just("free").publishOn(scheduler).block()).isEqualTo("free");
            }
            assertThat(call.get()).isEqualTo("ok");
        } finally {
            scheduler.dispose();
        }
    }

    @Test
    void aStreamedUploadIsSentAgainAndOneThatComesShortIsWarnedOf() {
        upstream.answers(status(429, ""), status(200, "ok"), status(429, ""), status(200, "ok"));
        upload(Flux.just("a", "b"));
        assertThat(upstream.seen).extracting(LoopbackApi.Seen::body).containsExactly("ab", "ab");
        assertThat(warnings()).isEmpty();
        Queue<String> once = new ArrayDeque<>(List.of("a", "b"));
        upload(Mono.fromSupplier(once::poll).repeat(1));
        assertThat(warnings()).singleElement().asString().contains("Flux.defer");
    }

    private void upload(Flux<String> parts) {
        client.post()
                .uri(url)
                .body(parts, String.class)
                .retrieve()
                .toBodilessEntity()
                .block();
    }

    @Test
    void theJdksConnectorRetriesAndHoldsAStreamToo() {
        upstream.answers(status(429, "no"), upstream.twoParts(200, "data: one\n\n", "data: two\n\n"));
        List<String> events = WebClient.builder()
                .clientConnector(new JdkClientHttpConnector())
                .filter(new WebClientGateFilter(gate))
                .build()
                .get()
                .uri(url)
                .retrieve()
                .bodyToFlux(String.class)
                .doOnNext(event -> {
                    if (event.equals("one")) {
                        assertThat(slots()).isOne();
                        upstream.goOn.countDown();
                    }
                })
                .collectList()
                .block();
        assertThat(events).containsExactly("one", "two");
        assertThat(slots()).isZero();
    }
}
