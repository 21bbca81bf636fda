package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.LogCapture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** On Netty with one event loop, so that a request which blocked it would hold up {@code /ping}. */
class WebFluxTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static ConfigurableApplicationContext app;
    private static Limiter limiter;
    private static final List<String> START_UP = new ArrayList<>();

    @BeforeAll
    static void start() {
        app = run();
        limiter = app.getBean(Limiter.class);
    }

    /** Boot resets the logging as it starts, so the capture begins after that. */
    private static ConfigurableApplicationContext run(String... properties) {
        List<LogCapture> log = new ArrayList<>();
        try {
            return new SpringApplicationBuilder(WebFluxApp.class)
                    .initializers(context -> log.add(new LogCapture()))
                    .properties("server.address=127.0.0.1", "server.port=0", "server.shutdown=immediate")
                    .properties("headgate.config=classpath:webflux.yaml")
                    .run(properties);
        } finally {
            START_UP.clear();
            log.forEach(each -> START_UP.addAll(each.lines()));
            log.forEach(LogCapture::close);
        }
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static int port(ConfigurableApplicationContext server) {
        return server.getEnvironment().getRequiredProperty("local.server.port", int.class);
    }

    private static CompletableFuture<HttpResponse<String>> send(
            ConfigurableApplicationContext server, String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port(server) + path))
                .timeout(PATIENCE);
        return HTTP.sendAsync(
                (headers.length == 0 ? request : request.headers(headers)).build(), BodyHandlers.ofString());
    }

    private static HttpResponse<String> get(String path, String... headers) {
        return send(app, path, headers).join();
    }

    private static List<Integer> statuses(String path, String header, String... values) {
        return Stream.of(values)
                .map(value -> get(path, header, value).statusCode())
                .toList();
    }

    private static String basic(String user) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
    }

    private static Socket open(String path, String user) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port(app));
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.getOutputStream()
                .write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\nX-User: " + user + "\r\n\r\n")
                        .getBytes(UTF_8));
        return socket;
    }

    private static long used(String policy, String user) {
        return limiter.usage(policy, user).get(0).used();
    }

    private static void assertTheEventLoopIsFree() {
        assertThat(get("/ping").body()).startsWith("only-loop");
    }

    @Test
    void aRefusalIsA429PastAHandlerThatCatchesEverything() {
        HttpResponse<String> first = get("/orders", "X-Forwarded-For", "203.0.113.1");
        HttpResponse<String> second = get("/orders", "X-Forwarded-For", "203.0.113.1");
        assertThat(first.body()).isEqualTo("orders");
        assertThat(first.headers().firstValue("RateLimit").orElseThrow()).contains(";r=0");
        assertThat(second.statusCode()).isEqualTo(429);
        assertThat(second.headers().firstValue("Retry-After")).contains("60");
        assertThat(second.headers().firstValue("Content-Type")).contains("application/problem+json");
        assertThat(second.body()).contains("\"status\":429", "Try again in");
    }

    @Test
    void theKeyIsTheUserAndElseTheAddressBehindTheTrustedProxy() {
        assertThat(statuses("/orders", "Authorization", basic("ann"), basic("bob"), basic("ann")))
                .containsExactly(200, 200, 429);
        assertThat(statuses("/orders", "X-Forwarded-For", "203.0.113.2", "203.0.113.3", "192.0.2.9, 203.0.113.2"))
                .containsExactly(200, 200, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "framework"})
    void aClientCannotChooseItsAddressWhereBootRewritesIt(String strategy) {
        try (ConfigurableApplicationContext rewriting = run("--server.forward-headers-strategy=" + strategy)) {
            assertThat(Stream.of("192.0.2.1, 203.0.113.2", "192.0.2.1, 203.0.113.3", "192.0.2.2, 203.0.113.2")
                            .map(hops -> send(rewriting, "/orders", "X-Forwarded-For", hops)
                                    .join()
                                    .statusCode()))
                    .containsExactly(200, 200, 429);
        }
    }

    @Test
    void rolesAndExemptionsHold() {
        assertThat(statuses("/admins", "Authorization", basic("ann"), basic("admin")))
                .containsExactly(200, 429);
        assertThat(statuses("/orders", "X-Forwarded-For", "198.51.100.1", "198.51.100.1"))
                .containsOnly(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/nested", "/kotlin", "/kotlin/nested", "/kotlin/flow"})
    void theCallerOutlastsAThreadHop(String path) {
        assertThat(statuses(path, "X-User", "ann", "bob", "ann")).containsExactly(200, 200, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/events", "/entity", "/kotlin/events"})
    void aStreamHoldsItsSlotUntilItsClientLeaves(String path) throws IOException {
        try (Socket stream = open(path, path)) {
            assertThat(new String(stream.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 200");
            assertThat(get(path, "X-User", path).statusCode()).isEqualTo(429);
        }
        await().until(() -> used("stream", path) == 0);
    }

    @Test
    void aRequestWaitsForItsTurnOffTheEventLoopAndMayLeave() throws IOException {
        Console console = Console.of(limiter);
        assertThat(get("/queued", "X-User", "ann").statusCode()).isEqualTo(200);
        CompletableFuture<HttpResponse<String>> stayer;
        try (Socket leaver = open("/queued", "ann")) {
            await().until(() -> console.queued().getOrDefault("queued", 0) == 1);
            stayer = send(app, "/queued", "X-User", "ann");
            await().until(() -> console.queued().getOrDefault("queued", 0) == 2);
            assertTheEventLoopIsFree();
        }
        await().until(() -> console.queued().getOrDefault("queued", 0) == 1);
        app.getBean(ManualTimeSource.class).advance(Duration.ofMinutes(1));
        assertThat(stayer.join().body()).isEqualTo("queued");
    }

    @Test
    void aSlowPlanResolverHoldsUpOnlyItsOwnRequest() throws InterruptedException {
        CompletableFuture<HttpResponse<String>> waiting = send(app, "/planned", "X-User", "ann");
        assertThat(WebFluxApp.PLAN_ASKED.await(20, TimeUnit.SECONDS)).isTrue();
        assertTheEventLoopIsFree();
        assertThat(waiting).isNotDone();
        WebFluxApp.PLAN_KNOWN.countDown();
        assertThat(waiting.join().headers().firstValue("RateLimit-Policy").orElseThrow())
                .contains(";q=50");
    }

    @Test
    void aPolicyRefundsByTheStatus() {
        HttpResponse<String> broken = get("/broken", "X-User", "ann");
        assertThat(broken.body()).startsWith("caught");
        assertThat(broken.headers().firstValue("RateLimit").orElseThrow()).contains(";r=4");
        await().until(() -> used("refunded", "ann") == 0);
    }

    @Test
    void startUpNamesWhatDoesNothing() {
        assertThat(START_UP)
                .filteredOn(line -> line.startsWith("WARN"))
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line)
                                .contains("\"match\" does nothing in the policies [api]", "@RateLimited"),
                        line -> assertThat(line).contains("Api.plain cannot read the request", "return a Mono"));
    }
}
