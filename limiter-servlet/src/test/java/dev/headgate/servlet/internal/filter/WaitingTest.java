package dev.headgate.servlet.internal.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.RateLimited;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Container.EVERY)
@Tag("slow")
class WaitingTest {
    private static final String PACED = """
            policies:
              api: { match: /api/**, key: global, limit: 1/s, queue: { size: 2000, max-wait: 1h } }""";
    private static final String ONE_SLOT = """
            policies:
              api:
                match: /api/**
                key: global
                limits: { streams: 1 concurrent, daily: 9/day }
                queue: { size: 1, max-wait: 5s }""";

    @RegisterExtension
    final Site site = new Site();

    private final BlockingQueue<AsyncContext> suspended = new LinkedBlockingQueue<>();
    private final AtomicInteger served = new AtomicInteger();
    private Limiter limiter;

    /** Puts the filter behind one that reports each request that is suspended in its first dispatch. */
    private Site limited(String rules, Map<String, String> parameters) throws IOException {
        limiter = site.limiter(rules);
        return site.on("/api/*", (request, response) -> served.incrementAndGet())
                .firstDispatchFilter("/*", true, (request, response, chain) -> {
                    chain.doFilter(request, response);
                    if (request.isAsyncStarted()) {
                        if (request.getParameter("impatient") != null) {
                            request.getAsyncContext().setTimeout(20);
                        }
                        suspended.add(request.getAsyncContext());
                    }
                })
                .filter(new RateLimitFilter(limiter), parameters);
    }

    private Site limited(String rules) throws IOException {
        return limited(rules, Map.of());
    }

    private Socket suspend(String request, String... headers) throws Exception {
        Socket socket = site.closeLater(site.open(request, headers));
        assertThat(suspended.poll(60, TimeUnit.SECONDS)).as("suspended").isNotNull();
        return socket;
    }

    private Socket block(String request) throws Exception {
        Socket socket = site.closeLater(site.open(request));
        await().until(() -> Thread.getAllStackTraces().entrySet().stream()
                .anyMatch(thread -> thread.getKey().getState() == Thread.State.WAITING
                        && Arrays.toString(thread.getValue()).contains("Limiter.acquire(")));
        return socket;
    }

    private Reply afterASecond(Socket waiter) throws IOException {
        site.time.advance(Duration.ofSeconds(1));
        return Reply.read(waiter);
    }

    private void spend() {
        assertThat(limiter.tryAcquire("api", "anyone").granted()).isTrue();
    }

    private List<Long> used() {
        return limiter.usage("api", "anyone").stream()
                .map(usage -> usage.used())
                .toList();
    }

    @Test
    void aCrowdWaitsOnSixteenThreadsWhileOtherRoutesAnswer() throws Exception {
        // Any number well above the threads shows that a container suspends. The long queue need be shown only once.
        int crowd = Container.name().equals("jetty-ee10") ? 2_000 : 100;
        limited(PACED.replace("2000", Integer.toString(crowd))).start();
        spend();
        List<Socket> waiters = new ArrayList<>();
        for (int i = 0; i < crowd; i++) {
            waiters.add(suspend("/api"));
        }

        assertThat(site.status("/other")).isEqualTo(200);
        assertThat(site.send("/api").header("Retry-After")).as("a full queue").isEqualTo(Integer.toString(crowd + 1));
        for (int i = 0; i < waiters.size(); i++) {
            assertThat(served).hasValue(i);
            assertThat(afterASecond(waiters.get(i)).status()).isEqualTo(200);
        }
    }

    @Test
    void aResumedRequestLooksAsItCameAndIsChargedOnce() throws Exception {
        limited(PACED + "\n  all: { match: /**, limit: 5/day }")
                .at("/shop")
                .on(
                        "/api/*",
                        (request, response) -> response.getWriter()
                                .print(String.join(
                                        " ",
                                        request.getDispatcherType().name(),
                                        request.getRequestURI(),
                                        request.getPathInfo(),
                                        Arrays.toString(request.getParameterValues("q")),
                                        request.getUserPrincipal().getName(),
                                        request.getReader().readLine(),
                                        "" + Permit.current().equals(RateLimitFilter.permit(request)))))
                .start();
        spend();
        Socket waiter = suspend("POST /shop/api/a%20b?q=1%262", "Test-User: ann", "Content-Length: 4");
        waiter.getOutputStream().write("body".getBytes(ISO_8859_1));

        Reply reply = afterASecond(waiter);

        assertThat(reply.body()).isEqualTo("REQUEST /shop/api/a%20b /a b [1&2] ann body true");
        assertThat(reply.header("RateLimit")).startsWith("\"api\";r=0;t=1, \"all\";r=4;");
    }

    @Test
    void aResumedRequestCanGoAsyncWithTheUsualTimeoutAndKeepsItsSlot() throws Exception {
        BlockingQueue<AsyncContext> streams = new LinkedBlockingQueue<>();
        limited(ONE_SLOT)
                .on("/api/*", (request, response) -> streams.add(request.startAsync()))
                .on("/end", (request, response) -> response.getWriter().print(request.getDispatcherType()))
                .start();
        Permit holder = limiter.tryAcquire("api", "anyone");
        Socket waiter = suspend("/api");

        holder.close();
        AsyncContext stream = streams.take();

        assertThat(stream.getTimeout()).isEqualTo(30_000);
        assertThat(used()).containsExactly(1L, 2L);
        stream.dispatch("/end");
        assertThat(Reply.read(waiter).body()).isEqualTo("ASYNC");
        await().until(() -> used().equals(List.of(0L, 2L)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitThatRunsOutIsRefusedAndChargedNothing(boolean mappedForAsync) throws Exception {
        if (!mappedForAsync) {
            site.filtering(DispatcherType.REQUEST);
        }
        limited(ONE_SLOT).start();
        spend();
        Socket waiter = suspend("/api", "Origin: null");

        site.time.advance(Duration.ofSeconds(6));
        Reply reply = Reply.read(waiter);

        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo("*");
        assertThat(reply.json()).containsEntry("violated-policies", new Object[] {"api.streams"});
        assertThat(served).hasValue(0);
        assertThat(used()).containsExactly(1L, 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaiterThatTheContainerEndsGivesUpItsPlaceAndIsChargedNothing(boolean byTimeout) throws Exception {
        limited(ONE_SLOT).start();
        Permit holder = limiter.tryAcquire("api", "anyone");
        try (Socket waiter = site.open(byTimeout ? "/api?impatient" : "/api")) {
            AsyncContext async = suspended.take();
            if (!byTimeout) {
                async.complete();
            }
            Reply.read(waiter);
        }
        await("room in the queue of one")
                .until(() -> limiter.acquireAsync(Call.to("api", "anyone")).cancel(false));

        holder.close();

        assertThat(used()).containsExactly(0L, 1L);
        assertThat(served).hasValue(0);
    }

    @Test
    void closingTheLimiterAnswersThoseThatWait() throws Exception {
        limited(PACED).start();
        spend();
        Socket waiter = suspend("/api");

        limiter.close();

        assertThat(Reply.read(waiter).status()).isEqualTo(429);
    }

    @Test
    void slowDownSuspendsToo() throws Exception {
        limited("policies: { api: { match: /api, limit: 2/day, slow-down: { after: 50%, step: 1s } } }")
                .start();
        assertThat(site.status("/api")).isEqualTo(200);

        Socket slowed = suspend("/api");

        assertThat(site.status("/api")).isEqualTo(429);
        assertThat(served).hasValue(1);
        assertThat(afterASecond(slowed).remaining()).isZero();
        assertThat(served).hasValue(2);
    }

    @Test
    void aFilterThatIsNotMappedForAsyncStillEndsThePermitAndThenBlocks() throws Exception {
        site.filtering(DispatcherType.REQUEST);
        limited(ONE_SLOT).start();
        Permit holder = limiter.tryAcquire("api", "anyone");
        Socket first = suspend("/api");
        holder.close();
        assertThat(Reply.read(first).header("RateLimit")).contains("\"api.daily\";r=7");
        await().until(() -> used().equals(List.of(0L, 2L)));

        holder = limiter.tryAcquire("api", "anyone");
        Socket second = block("/api");
        holder.close();

        assertThat(Reply.read(second).status()).isEqualTo(200);
    }

    private static Filter forbid() {
        return (request, response, chain) -> ((HttpServletResponse) response).setStatus(403);
    }

    @Test
    void waitingNeverSkipsAFilterBehind() throws Exception {
        limited(PACED).firstDispatchFilter("/api/admin/*", true, forbid()).start();
        spend();

        assertThat(afterASecond(suspend("/api/open")).status()).isEqualTo(200);
        assertThat(afterASecond(block("/api/admin/users")).status()).isEqualTo(403);
    }

    @Test
    void anApplicationCanVouchForItsFilters() throws Exception {
        limited(PACED, Map.of("suspend", "Always")).filter(forbid()).start();
        spend();

        assertThat(afterASecond(suspend("/api")).status()).isEqualTo(403);
    }

    @Test
    void aRequestCanWaitAtTwoFilters() throws Exception {
        Limiter inner = site.limiter(PACED.replace("1/s", "1/2s"));
        limited(PACED, Map.of("suspend", "always"))
                .filter(new RateLimitFilter(inner))
                .on("/api/*", (request, response) -> response.getWriter().print(request.getDispatcherType()))
                .start();
        assertThat(site.status("/api")).isEqualTo(200);
        Socket waiter = suspend("/api");

        site.time.advance(Duration.ofSeconds(1));
        await().until(() ->
                inner.tryAcquire("api", "anyone").retryAfter().orElseThrow().toSeconds() == 3);

        assertThat(afterASecond(waiter).body()).isEqualTo("REQUEST");
    }

    @ParameterizedTest
    @ValueSource(strings = {"no async support", "forward", "never"})
    void whereItCannotSuspendItBlocksABoundedNumberOfThreads(String cause) throws Exception {
        if (cause.equals("no async support")) {
            site.firstDispatchFilter("/*", false, (request, response, chain) -> chain.doFilter(request, response));
        }
        limited(PACED, Map.of("max-blocked", "1", "suspend", cause.equals("never") ? "never" : "always"))
                .on(
                        "/old",
                        (request, response) ->
                                request.getRequestDispatcher("/api").forward(request, response))
                .start();
        String path = cause.equals("forward") ? "/old" : "/api";
        spend();

        for (int round = 0; round < 2; round++) {
            Socket blocked = block(path);
            assertThat(site.status(path)).isEqualTo(429);
            assertThat(afterASecond(blocked).status()).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({"suspend, yes, always or never", "max-blocked, -1, from 0 to"})
    void aBadParameterStopsStartUp(String name, String value, String advice) {
        assertThatThrownBy(() -> limited(PACED, Map.of(name, value)).start()).hasStackTraceContaining(advice);
    }

    public static class Patient extends HttpServlet {
        @Override
        @RateLimited(limit = 1, window = "1s", maxWait = "1s")
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}

        @Override
        @RateLimited(policy = "strict", maxWait = "1s")
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET /patient", "POST /patient"})
    void maxWaitOnAServletSuspends(String request) throws Exception {
        limited("policies: { strict: { limit: 1/s } }")
                .servlet("/patient", new Patient())
                .start();
        assertThat(site.status(request)).isEqualTo(200);

        Socket waiter = suspend(request);

        assertThat(site.status(request)).as("a wait of two seconds").isEqualTo(429);
        assertThat(afterASecond(waiter).status()).isEqualTo(200);
    }
}
