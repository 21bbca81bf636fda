package dev.headgate.internal.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headgate.Webhook;
import dev.headgate.Webhook.Format;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class WebhookQueueTest {
    private final HookServer server = new HookServer();
    private final LogCapture log = new LogCapture();
    private final List<Duration> pauses = new CopyOnWriteArrayList<>();
    private volatile Webhook hook = server.hook(Format.JSON).withSecret("SEC1");
    private WebhookQueue queue = new WebhookQueue(() -> hook, Duration.ofSeconds(30), pauses::add);

    @AfterEach
    void close() {
        queue.close();
        server.close();
        log.close();
        assertThat(log.lines()).noneMatch(line -> line.matches("(?s).*(" + HookServer.TOKEN + "|SEC1|127\\.0).*"));
    }

    private void add(String principal) {
        queue.add(SampleAlerts.about(principal));
    }

    /** How often an alert is posted before the queue goes on to the next. */
    private int attempts() throws InterruptedException {
        add("first");
        server.next();
        add("second");
        int attempts = 1;
        while (server.next().body().contains("first")) {
            attempts++;
        }
        return attempts;
    }

    private List<String> warnings() {
        return log.lines().stream().filter(line -> line.startsWith("WARN")).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JSON     | 204 | ''                                          | 1 |
            JSON     | 200 | {"errcode":1,"code":1}                      | 1 |
            JSON     | 400 | no /hook?key=t0ps3cret                      | 1 | status 400
            JSON     | 401 | ''                                          | 1 | status 401
            JSON     | 408 | ''                                          | 2 |
            JSON     | 503 | ''                                          | 2 |
            SLACK    | 200 | ok                                          | 1 |
            SLACK    | 410 | channel_is_archived                         | 1 | status 410
            SLACK    | 429 | rate_limited                                | 2 |
            WECOM    | 200 | {"errcode":0,"errmsg":"ok"}                 | 1 |
            WECOM    | 200 | {"errcode":93000,"errmsg":"t0ps3cret"}      | 1 | status 200, code 93000
            WECOM    | 200 | {"errcode":45009,"errmsg":"freq"}           | 2 |
            WECOM    | 200 | <html>: {                                   | 1 | check the URL and the format
            WECOM    | 502 | <html>                                      | 2 |
            DINGTALK | 200 | {"errcode":310000,"errmsg":"sign"}          | 1 | code 310000
            DINGTALK | 200 | {"errcode":410100}                          | 2 |
            DINGTALK | 200 | {"errcode":660026}                          | 2 |
            DINGTALK | 200 | {"errcode":-1}                              | 2 |
            FEISHU   | 200 | {"StatusCode":0,"code":0,"data":{}}         | 1 |
            FEISHU   | 200 | {"code":19021,"msg":"sign match fail"}      | 1 | code 19021
            FEISHU   | 200 | {"code":11232}                              | 2 |
            FEISHU   | 200 | {"code":11233}                              | 2 |
            FEISHU   | 400 | {"code":9499,"msg":"too many request"}      | 2 |
            FEISHU   | 400 | {"code":9499,"msg":"Bad Request"}           | 1 | status 400, code 9499
            """)
    void onlyWhatCanPassIsRetried(Format format, int status, String body, int attempts, String warning)
            throws InterruptedException {
        hook = server.hook(format);
        server.then(status, body);
        assertThat(attempts()).isEqualTo(attempts);
        if (warning == null) {
            assertThat(warnings()).isEmpty();
        } else {
            assertThat(warnings()).singleElement().asString().endsWith(warning);
        }
    }

    @Test
    void backsOffAndGivesUpAfterSixAttempts() throws InterruptedException {
        for (int i = 0; i < 6; i++) {
            server.then(500, "");
        }
        assertThat(attempts()).isEqualTo(6);
        assertThat(pauses).hasSize(5);
        for (int i = 0; i < 5; i++) {
            assertThat(pauses.get(i).toMillis()).isBetween(2_000L << i, 2_500L << i);
        }
        assertThat(warnings()).singleElement().asString().endsWith("signed json webhook at attempt 6: status 500");
    }

    @Test
    void aRetryHasTheSameId() throws InterruptedException {
        server.then(exchange -> exchange.close());
        add("a");
        add("a");
        Object id = server.next().at("id");
        assertThat(server.next().at("id")).isEqualTo(id);
        assertThat(server.next().at("id")).isNotEqualTo(id);
    }

    @Test
    void retryAfterIsHonouredUpToAMinute() throws InterruptedException {
        String tomorrow = ZonedDateTime.now(ZoneOffset.UTC).plusDays(1).format(DateTimeFormatter.RFC_1123_DATE_TIME);
        server.then(429, "Retry-After", "30")
                .then(503, "Retry-After", "999999999999999999")
                .then(429, "Retry-After", tomorrow)
                .then(429, "Retry-After", "soon");
        assertThat(attempts()).isEqualTo(5);
        assertThat(pauses).startsWith(Duration.ofSeconds(30), Duration.ofMinutes(1), Duration.ofMinutes(1));
        assertThat(pauses.get(3).toSeconds()).isBetween(16L, 20L);
    }

    @Test
    void givingUpOnAChatThatSaysTooFastNamesTheCure() throws InterruptedException {
        hook = server.hook(Format.DINGTALK);
        for (int i = 0; i < 6; i++) {
            server.then(200, "{\"errcode\":660026}");
        }
        assertThat(attempts()).isEqualTo(6);
        assertThat(warnings()).singleElement().asString().contains("code 660026", "give each its own bot");
    }

    @Test
    void removingTheWebhookSaysWhatIsDropped() {
        queue = new WebhookQueue(() -> pauses.isEmpty() ? hook : null, Duration.ofSeconds(30), pauses::add);
        server.then(500, "");
        add("alice");
        await().untilAsserted(() -> assertThat(warnings())
                .containsExactly("WARN Dropped 1 alert(s) that were waiting when the webhook was removed"));
    }

    @Test
    void aRedirectIsNotFollowed() throws InterruptedException {
        try (HookServer elsewhere = new HookServer()) {
            server.then(307, "Location", elsewhere.url().toString());
            assertThat(attempts()).isEqualTo(1);
            assertThat(elsewhere.posts).isEmpty();
            assertThat(warnings())
                    .singleElement()
                    .asString()
                    .contains("give the final URL")
                    .endsWith("status 307");
        }
    }

    @Test
    void anEndlessAnswerIsNotReadToItsEnd() throws InterruptedException {
        hook = server.hook(Format.WECOM);
        server.then(exchange -> {
            exchange.sendResponseHeaders(200, 0);
            for (int i = 0; i < 100_000; i++) {
                exchange.getResponseBody().write(new byte[1_024]);
            }
        });
        assertThat(attempts()).isEqualTo(1);
        assertThat(warnings()).singleElement().asString().contains("not the answer of wecom");
    }

    @Test
    void aSilentOrDrippingReceiverTimesOutAndIsRetried() throws InterruptedException {
        hook = server.hook(Format.FEISHU);
        queue = new WebhookQueue(() -> hook, Duration.ofSeconds(1), pauses::add);
        server.thenHold().then(exchange -> {
            exchange.sendResponseHeaders(200, 2_000);
            for (int i = 0; i < 2_000; i++) {
                exchange.getResponseBody().write(' ');
                exchange.getResponseBody().flush();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        });
        assertThat(attempts()).isGreaterThanOrEqualTo(3);
    }

    @Test
    void theBacklogIsBoundedAndAChatGetsItInFewSpacedMessages() throws InterruptedException {
        hook = server.hook(Format.DINGTALK);
        server.thenHold();
        add("u0");
        server.next();
        for (int i = 1; i < 2 * WebhookQueue.BACKLOG; i++) {
            add("u" + i);
        }
        assertThat(warnings()).containsExactly("WARN Alerts are being dropped, since the webhook is 1000 behind");
        server.release();

        List<String> lines = new ArrayList<>();
        while (lines.size() < WebhookQueue.BACKLOG - 1) {
            lines.addAll(((String) server.next().at("text", "content")).lines().toList());
        }
        add("last");
        assertThat(server.next().body()).contains("last").doesNotContain("u1000");
        assertThat(lines).hasSize(WebhookQueue.BACKLOG - 1).last().asString().contains("\"u999\"");
        assertThat(pauses).hasSizeBetween(50, 100).containsOnly(Duration.ofSeconds(3));
    }

    @Test
    void aNewWebhookGetsWhatTheOldOneFailedToTake() throws InterruptedException {
        try (HookServer mended = new HookServer()) {
            queue = new WebhookQueue(() -> hook, Duration.ofSeconds(30), pause -> hook = mended.hook(Format.SLACK));
            server.then(500, "");
            add("alice");
            assertThat(mended.next().at("text")).asString().contains("alice");
            assertThat(server.posts).hasSize(1);
        }
    }

    @Test
    void closeCutsAnExchangeAndLeavesNoThread() throws InterruptedException {
        server.thenHold();
        add("a");
        add("b");
        server.next();
        assertThat(threads()).contains("headgate-webhook", "headgate-webhook-io");
        queue.close();
        assertThat(threads()).doesNotContain("headgate-webhook-io");
        await().until(() -> threads().isEmpty());
        assertThat(warnings()).containsExactly("WARN Closed with 2 alert(s) not posted to the webhook");
    }

    @Test
    void closeEndsAPauseWithOneMoreAttempt() throws InterruptedException {
        queue = new WebhookQueue(() -> hook);
        server.then(429, "Retry-After", "60");
        add("a");
        server.next();
        await().until(() -> isPausing());
        queue.close();
        assertThat(server.next().at("key")).isEqualTo("a");
    }

    private static boolean isPausing() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().equals(WebhookQueue.class.getName())
                        && frame.getMethodName().equals("sleep"));
    }

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("headgate-webhook"))
                .toList();
    }
}
