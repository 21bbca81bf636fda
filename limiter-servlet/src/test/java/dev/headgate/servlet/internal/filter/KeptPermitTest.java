package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.Container;
import dev.headgate.servlet.RateLimitFilter;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(Container.EVERY)
class KeptPermitTest {
    private static final String ONE_SLOT = "policies: { api: { match: /**, limit: 1 concurrent } }";

    @RegisterExtension
    final Site site = new Site();

    private final List<Permit> kept = new CopyOnWriteArrayList<>();
    private Limiter limiter;

    private void start(String rules, Site.Handler afterKeeping) throws Exception {
        limiter = site.limiter(rules);
        site.on("/keep", (request, response) -> {
            kept.add(RateLimitFilter.keepPermit(request));
            afterKeeping.handle(request, response);
        });
        site.filter(new RateLimitFilter(limiter)).start();
    }

    private void awaitNoSlots() {
        await().until(() -> Console.of(limiter).inFlight().isEmpty());
    }

    @Test
    void aKeptPermitHoldsItsSlotUntilItIsClosed() throws Exception {
        start(ONE_SLOT, (request, response) -> {});

        assertThat(site.statuses(2, "/keep")).containsExactly(200, 429);
        kept.get(0).close();
        assertThat(site.status("/keep")).isEqualTo(200);
    }

    @Test
    void itOutlastsAnAsyncResponseToo() throws Exception {
        start(ONE_SLOT, (request, response) -> request.startAsync().complete());

        assertThat(site.statuses(2, "/keep")).containsExactly(200, 429);
    }

    @Test
    void theStatusIsStillRefunded() throws Exception {
        start(
                "policies: { api: { match: /**, count-only: 401, limits: { tries: 1/h, sockets: 2 concurrent } } }",
                (request, response) -> {});

        assertThat(site.statuses(3, "/keep")).containsExactly(200, 200, 429);
    }

    @Test
    void aRedirectFreesTheSlot() throws Exception {
        start(ONE_SLOT, (request, response) -> response.setStatus(300));

        assertThat(site.status("/keep")).isEqualTo(300);
        awaitNoSlots();
    }

    @Test
    void aFailureFreesTheSlotThoughA200WasSent() throws Exception {
        start(ONE_SLOT, (request, response) -> {
            response.flushBuffer();
            throw new IllegalStateException("expected");
        });

        try (Socket client = site.open("/keep")) {
            await().until(() -> !kept.isEmpty());
            awaitNoSlots();
        }
    }

    @Test
    void aPermitThatWasClosedDoesNotKeepTheSlotOfALaterForward() throws Exception {
        start("policies: { api: { match: /later, limit: 1 concurrent } }", (request, response) -> {
            kept.get(0).close();
            request.getRequestDispatcher("/later").forward(request, response);
        });

        assertThat(site.remaining("/keep")).isZero();
        awaitNoSlots();
    }

    @Test
    void outsideARequestThereIsNothingToKeep() {
        try (LogCapture log = new LogCapture()) {
            assertThat(RateLimitFilter.keepPermit().limits()).isEmpty();
            assertThat(RateLimitFilter.keepPermit().granted()).isTrue();
            assertThat(log.lines()).singleElement().asString().contains("not inside the filter");
        }
    }
}
