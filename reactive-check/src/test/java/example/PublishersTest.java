package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.LimiterBuilder;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimitExceededException;
import dev.headgate.RateLimited;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.reactivestreams.Publisher;
import org.springframework.boot.SpringBootVersion;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class PublishersTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Beans beans = new Beans(PublishersTest::policies, Service.class);
    private final Service service = beans.get(Service.class);

    static void policies(LimiterBuilder builder) {
        builder.policy(Policy.named("slot")
                        .key("arg:user")
                        .limit("1 concurrent")
                        .build())
                .policy(Policy.named("daily").key("arg:user").limit("3/day").build())
                .policy(Policy.named("chat")
                        .key("arg:user")
                        .limit("1000 tokens/day")
                        .cost("tokens", "arg:estimate")
                        .build());
    }

    static class Service {
        @RateLimited(policy = "slot")
        public Mono<String> one(String user, Supplier<Mono<String>> work) {
            return work.get();
        }

        @RateLimited(policy = "slot")
        public Publisher<String> many(String user, Flux<String> work) {
            return work;
        }

        @RateLimited(policy = "daily")
        public Mono<String> daily(String user, Supplier<Mono<String>> work) {
            return work.get();
        }

        @RateLimited(policy = "daily")
        @RateLimited(policy = "slot", maxWait = "1h")
        public Mono<String> queued(String user, Supplier<Mono<String>> work) {
            return work.get();
        }

        @RateLimited(policy = "daily", maxWait = "1d")
        public void plain(String user) {}

        @RateLimited(policy = "chat")
        public Mono<Long> chat(String user, long estimate, Mono<Long> tokensUsed) {
            Permit permit = Permit.current();
            return tokensUsed.doOnNext(tokens -> permit.settle(Cost.of("tokens", tokens)));
        }

        @RateLimited(policy = "chat")
        public Mono<Long> later(String user, long estimate, Mono<Long> work) {
            return work;
        }
    }

    static Mono<Long> settle(long tokens) {
        return Mono.deferContextual(context -> {
            context.get(Permit.class).settle(Cost.of("tokens", tokens));
            return Mono.just(tokens);
        });
    }

    @AfterEach
    void close() {
        beans.close();
        assertThatIllegalStateException().isThrownBy(Permit::current);
    }

    @Test
    void theseTestsRunOnTheBootThatIsMeant() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
    }

    @ParameterizedTest
    @CsvSource({"mono,completes", "mono,fails", "mono,is cancelled", "flux,completes", "flux,fails", "flux,is cancelled"
    })
    void aSlotIsHeldUntilThePublisherEnds(String kind, String end) {
        Sinks.One<String> work = Sinks.one();
        Flux<String> call = Flux.from(
                kind.equals("mono")
                        ? service.one("ann", work::asMono)
                        : service.many("ann", work.asMono().flux().startWith("first")));
        Disposable running = call.onErrorComplete().subscribe();
        assertThatThrownBy(call::blockLast).isInstanceOf(RateLimitExceededException.class);
        assertThat(beans.used("slot", "ann")).isOne();
        switch (end) {
            case "completes" -> work.tryEmitValue("last").orThrow();
            case "fails" -> work.tryEmitError(new IllegalStateException()).orThrow();
            default -> running.dispose();
        }
        assertThat(beans.used("slot", "ann")).isZero();
    }

    @Test
    void eachSubscriptionPaysAndRunsTheMethodAndNoneDoesNeither() {
        AtomicInteger runs = new AtomicInteger();
        Mono<String> call = service.daily("ann", () -> {
            runs.incrementAndGet();
            throw new IllegalStateException();
        });
        assertThat(beans.used("daily", "ann")).isZero();
        assertThat(runs).hasValue(0);
        assertThatThrownBy(call.retry(5)::block).isInstanceOf(RateLimitExceededException.class);
        assertThat(runs).hasValue(3);
    }

    @Test
    void theNextCallFindsTheSlotFree() {
        Mono<String> call = service.one("ann", () -> Mono.just("a"));
        Flux<String> stream = Flux.from(service.many("ann", Flux.just("b")));
        assertThat(call.flatMap(first -> call)
                        .thenMany(stream.repeat(2))
                        .collectList()
                        .block())
                .containsExactly("b", "b", "b");
        assertThatIllegalStateException()
                .isThrownBy(service.one("ann", () -> Mono.error(new IllegalStateException()))
                        .retry(2)::block);
    }

    @Test
    void aWaiterThatIsCancelledGivesUpItsPlaceAndPaysNothing() throws Exception {
        Disposable holder = service.one("ann", Mono::never).subscribe();
        AtomicBoolean ran = new AtomicBoolean();
        Disposable leaver = service.queued("ann", () -> Mono.just(String.valueOf(ran.getAndSet(true))))
                .subscribe();
        CompletableFuture<String> stayer =
                service.queued("ann", () -> Mono.just("mine")).toFuture();
        leaver.dispose();
        assertThat(stayer).isNotDone();
        holder.dispose();
        assertThat(stayer).succeedsWithin(PATIENCE).isEqualTo("mine");
        assertThat(ran).isFalse();
        assertThat(beans.used("daily", "ann")).isOne();
    }

    @Test
    void aCancellationThatRacesWithTheTurnLeavesNoSlotHeld() {
        for (int i = 0; i < 100; i++) {
            String user = "user" + i;
            Disposable holder = service.one(user, Mono::never).subscribe();
            Disposable waiter = service.queued(user, Mono::never).subscribe();
            CompletableFuture<Void> freed = CompletableFuture.runAsync(holder::dispose);
            waiter.dispose();
            freed.join();
            await().pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> beans.used("slot", user) == 0);
        }
    }

    @Test
    void thePermitIsCurrentWhileTheMethodRunsAndInTheContextAfterThat() {
        service.chat("ann", 500, Mono.just(20L).publishOn(Schedulers.parallel()))
                .block();
        service.later(
                        "bob",
                        500,
                        Mono.just(30L).publishOn(Schedulers.parallel()).flatMap(PublishersTest::settle))
                .block();
        assertThat(List.of(beans.used("chat", "ann"), beans.used("chat", "bob")))
                .containsExactly(20L, 30L);
    }

    @Test
    void aRefusalAfterAThreadHopGivesTheOuterEstimateBack() {
        service.one("ann", Mono::never).subscribe();
        Mono<Long> inner = Mono.just(1L)
                .publishOn(Schedulers.parallel())
                .flatMap(value -> service.one("ann", Mono::empty).thenReturn(value));
        assertThatThrownBy(service.later("ann", 500, inner)::block).isInstanceOf(RateLimitExceededException.class);
        assertThat(beans.used("chat", "ann")).isZero();
    }

    @Test
    void waitingForRedisBlocksNoThreadAndCanBeCancelled() {
        try (RedisServer redis = RedisServer.start();
                Beans shared = new Beans(
                        builder -> policies(builder.redisUrl(redis.url()).redisTimeout(PATIENCE)), Service.class)) {
            Service remote = shared.get(Service.class);
            remote.one("warm", Mono::empty).block();
            redis.freeze();
            Disposable leaver = remote.one("bob", Mono::never).subscribe();
            CompletableFuture<String> call = remote.one(
                            "ann", () -> Mono.just(Thread.currentThread().getName()))
                    .subscribeOn(Schedulers.single())
                    .toFuture();
            assertThat(Mono.fromCallable(() -> "free")
                            .subscribeOn(Schedulers.single())
                            .block(PATIENCE))
                    .isEqualTo("free");
            assertThat(call).isNotDone();
            leaver.dispose();
            redis.thaw();
            assertThat(call).succeedsWithin(PATIENCE).asString().startsWith("parallel");
            await().until(() -> shared.used("slot", "ann") + shared.used("slot", "bob") == 0);
        }
    }

    @Test
    void aPlainMethodThatCanBlockAnEventLoopIsNamedOnce() {
        try (LogCapture log = new LogCapture()) {
            Mono.fromRunnable(() -> service.plain("ann"))
                    .repeat(1)
                    .subscribeOn(Schedulers.parallel())
                    .blockLast();
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("WARN"))
                    .singleElement()
                    .asString()
                    .contains("Service.plain", "must not block", "return a Mono");
        }
    }
}
