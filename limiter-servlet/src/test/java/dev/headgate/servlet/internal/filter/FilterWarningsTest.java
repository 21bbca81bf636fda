package dev.headgate.servlet.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Caller;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.annotation.RequiredCall;
import dev.headgate.internal.observe.Console;
import dev.headgate.servlet.Site;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FilterWarningsTest {
    private static final String QUEUE = "policies: { api: { key: global, limit: 1/s, queue: { size: 200 } } }";

    @RegisterExtension
    final Site site = new Site();

    private final LogCapture log = site.closeLater(new LogCapture());

    /** Spends the one permit, and has two requests wait where one may block. */
    private List<Boolean> grantedWithOneThread(boolean virtual) throws Exception {
        Limiter limiter = site.limiter(QUEUE);
        limiter.tryAcquire("api", "").close();
        WaitStrategy strategy = new WaitStrategy(WaitStrategy.Suspend.NEVER, 1, thread -> virtual);
        RequiredCall call = RequiredCall.to(limiter.policy("api"), new Caller() {});
        List<FutureTask<Permit>> requests = new ArrayList<>();
        for (int waiting : new int[] {1, 2}) {
            FutureTask<Permit> request = new FutureTask<>(() -> strategy.block(call, limiter));
            requests.add(request);
            new Thread(request).start();
            await().until(() -> request.isDone() || Console.of(limiter).queued().getOrDefault("api", 0) == waiting);
        }
        site.time.advance(Duration.ofSeconds(2));
        return List.of(requests.get(0).get().granted(), requests.get(1).get().granted());
    }

    @Test
    void maxBlockedSaysWhenItCutsAQueueShort() throws Exception {
        assertThat(grantedWithOneThread(false)).containsExactly(true, false);
        assertThat(log.lines()).singleElement().asString().contains("max-blocked", "suspend");
    }

    @Test
    void maxBlockedDoesNotCountVirtualThreads() throws Exception {
        assertThat(grantedWithOneThread(true)).containsExactly(true, true);
        assertThat(log.lines()).isEmpty();
    }
}
