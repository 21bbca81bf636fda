package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Reply;
import dev.headgate.servlet.Site;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slot is held for as long as the response lasts, and freed however it ends. */
@Tag(Container.EVERY)
class SlotTest {
    private static final String RULES = "policies: { streams: { match: /**, key: global, limit: 1 concurrent } }";

    @RegisterExtension
    final Site site = new Site();

    private final BlockingQueue<AsyncContext> suspended = new LinkedBlockingQueue<>();

    private void suspend(HttpServletRequest request, HttpServletResponse response) {
        AsyncContext async = request.startAsync();
        async.setTimeout(0);
        suspended.add(async);
    }

    private void awaitFreeSlot() {
        await().until(() -> site.status("/probe") == 200);
    }

    @Test
    void itIsHeldUntilAnAsyncResponseCompletes() throws Exception {
        site.on("/stream", this::suspend).start(RULES);

        try (Socket stream = site.open("/stream")) {
            AsyncContext async = suspended.take();
            Reply refused = site.send("/probe");
            async.complete();

            assertThat(Reply.read(stream).header("RateLimit-Policy"))
                    .isEqualTo("\"streams\";q=1;qu=\"concurrent-requests\"");
            assertThat(refused.status()).isEqualTo(429);
            assertThat(refused.header("RateLimit")).startsWith("\"streams\";r=0");
            assertThat((String) refused.json().get("detail")).contains("1 request at a time");
        }
        awaitFreeSlot();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsHeldOverSeveralAsyncCycles(boolean filterSeesOnlyTheFirstDispatch) throws Exception {
        if (filterSeesOnlyTheFirstDispatch) {
            site.filtering(DispatcherType.REQUEST);
        }
        site.on("/stream", this::suspend).start(RULES);

        try (Socket stream = site.open("/stream")) {
            suspended.take().dispatch();
            AsyncContext second = suspended.take();
            assertThat(site.status("/probe")).isEqualTo(429);
            second.complete();
            assertThat(Reply.read(stream).status()).isEqualTo(200);
        }
        awaitFreeSlot();
    }

    @ParameterizedTest
    @CsvSource({"return, 200", "throw, 500", "complete, 200", "timeout, 500", "throw-when-async, 500"})
    void itIsFreedHoweverTheHandlerEnds(String ending, int status) throws Exception {
        site.on("/work", (request, response) -> {
                    switch (ending) {
                        case "complete" -> request.startAsync().complete();
                        case "timeout" -> request.startAsync().setTimeout(20);
                        case "throw-when-async" -> request.startAsync();
                        default -> {}
                    }
                    if (ending.startsWith("throw")) {
                        throw new IllegalStateException("asked to fail");
                    }
                })
                .start(RULES);

        assertThat(site.status("/work")).isEqualTo(status);
        awaitFreeSlot();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsFreedWhenTheClientGoesAwayAndTheStreamStaysCharged(boolean async) throws Exception {
        Limiter limiter = site.limiter("""
                policies:
                  streams: { match: /**, key: global, limit: 1 concurrent }
                  daily: { match: /stream, key: global, limit: 5/day, refund-on: 5xx }""");
        site.on("/stream", (request, response) -> {
                    if (async) {
                        streamWithoutBlocking(request.startAsync());
                        return;
                    }
                    for (int i = 0; i < 100_000; i++) {
                        response.getOutputStream().write(new byte[8192]);
                    }
                })
                .filter(new RateLimitFilter(limiter))
                .start();

        try (Socket stream = site.open("/stream")) {
            assertThat(stream.getInputStream().read()).isEqualTo('H');
            assertThat(site.status("/probe")).isEqualTo(429);
            if (async) {
                await("a write that the client does not take").until(() -> !suspended.isEmpty());
            }
        }

        awaitFreeSlot();
        assertThat(limiter.tryAcquire("daily", "anyone").remaining()).isEqualTo(3);
    }

    private void streamWithoutBlocking(AsyncContext async) throws IOException {
        // Undertow may tell no listener of a client that leaves in mid-write. Then only a timeout ends the request.
        async.setTimeout(Container.name().equals("undertow") ? 5_000 : 0);
        ServletOutputStream out = async.getResponse().getOutputStream();
        out.setWriteListener(new WriteListener() {
            @Override
            public void onWritePossible() throws IOException {
                for (int i = 0; i < 100_000 && out.isReady(); i++) {
                    out.write(new byte[8192]);
                }
                suspended.add(async);
            }

            @Override
            public void onError(Throwable lost) {
                async.complete();
            }
        });
    }
}
