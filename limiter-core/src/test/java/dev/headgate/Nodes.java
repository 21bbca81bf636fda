package dev.headgate;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** The limiters of one test, which are closed after it. On Redis they share counters; locally, a manual clock. */
public final class Nodes implements AutoCloseable {
    /** Runs a test on counters in this JVM, and again on a real Redis. It must not depend on time passing. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @ParameterizedTest(name = "{0}")
    @ArgumentsSource(Provider.class)
    public @interface OnBothStores {}

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @ParameterizedTest(name = "{0}")
    @ArgumentsSource(Provider.class)
    public @interface OnRedis {}

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @ParameterizedTest(name = "{0}")
    @ArgumentsSource(Provider.class)
    public @interface OnManualClock {}

    static final class Provider implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            Supplier<RedisServer> redis = () -> context.getRoot()
                    .getStore(ExtensionContext.Namespace.create(Nodes.class))
                    .getOrComputeIfAbsent("redis", name -> RedisServer.start(), RedisServer.class);
            List<Nodes> runs = new ArrayList<>();
            if (!context.getRequiredTestMethod().isAnnotationPresent(OnRedis.class)) {
                runs.add(new Nodes(null));
            }
            if (!context.getRequiredTestMethod().isAnnotationPresent(OnManualClock.class)) {
                runs.add(new Nodes(redis.get()));
            }
            return runs.stream().map(Arguments::of);
        }
    }

    public final ManualTimeSource time = new ManualTimeSource(Instant.parse("2027-01-01T00:00:00Z"));
    public final RedisServer redis;
    private final String prefix = UUID.randomUUID().toString();
    private final List<Limiter> started = new ArrayList<>();
    private final List<Path> files = new ArrayList<>();

    public Nodes(RedisServer redis) {
        this.redis = redis;
    }

    /** The timeout is long, so that a busy machine is not taken for an outage. */
    public LimiterBuilder builder() {
        LimiterBuilder builder = Limiter.builder().timeSource(time).shutdownTimeout(Duration.ZERO);
        return redis == null
                ? builder
                : builder.redisUrl(redis.url()).redisPrefix(prefix).redisTimeout(Duration.ofSeconds(20));
    }

    public LimiterBuilder builder(String rules) {
        try {
            Path file = Files.createTempFile("headgate", ".yaml");
            files.add(file);
            return builder().config(Files.writeString(file, rules));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Limiter start(String rules) {
        return start(builder(rules));
    }

    public Limiter start(LimiterBuilder builder) {
        Limiter limiter = builder.build();
        started.add(limiter);
        return limiter;
    }

    public void advanceTo(String instant) {
        time.advance(Duration.between(time.instant(), Instant.parse(instant)));
    }

    /** How many of so many calls, made one after another, are granted. */
    public static int granted(Limiter limiter, Call call, int calls) {
        int granted = 0;
        for (int i = 0; i < calls; i++) {
            try (Permit permit = limiter.tryAcquire(call)) {
                granted += permit.granted() ? 1 : 0;
            }
        }
        return granted;
    }

    public static Map<String, Long> used(Limiter limiter, Call call) {
        return limiter.usage(call).stream().collect(toMap(Usage::name, Usage::used));
    }

    /** What is used of each limit, in order. A settlement does not wait for Redis, so this does. */
    public static void assertUsed(Limiter limiter, Call call, long... used) {
        soon(() -> assertThat(
                        limiter.usage(call).stream().mapToLong(Usage::used).toArray())
                .containsExactly(used));
    }

    public static void soon(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(15))
                .untilAsserted(assertion);
    }

    /** Runs the work on so many threads, which start together. */
    public static <T> List<T> atOnce(int threads, IntFunction<T> work) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        CyclicBarrier start = new CyclicBarrier(threads);
        try {
            List<Callable<T>> tasks = IntStream.range(0, threads)
                    .<Callable<T>>mapToObj(i -> () -> {
                        start.await();
                        return work.apply(i);
                    })
                    .toList();
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(tasks)) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    /** A caller with these sources, each named as in a rules file and followed by its value. */
    public static Caller caller(Object... sourcesAndValues) {
        Map<Object, Object> values = IntStream.range(0, sourcesAndValues.length / 2)
                .boxed()
                .collect(toMap(i -> sourcesAndValues[2 * i], i -> sourcesAndValues[2 * i + 1]));
        return new Caller() {
            @Override
            public String ip() {
                return (String) values.get("ip");
            }

            @Override
            public String principal() {
                return (String) values.get("principal");
            }

            @Override
            public String header(String name) {
                return (String) values.get("header:" + name);
            }

            @Override
            public Object attribute(String name) {
                return values.get("attribute:" + name);
            }
        };
    }

    @Override
    public void close() throws IOException {
        started.forEach(Limiter::close);
        for (Path file : files) {
            Files.delete(file);
        }
    }

    @Override
    public String toString() {
        return redis == null ? "local" : "Redis";
    }
}
