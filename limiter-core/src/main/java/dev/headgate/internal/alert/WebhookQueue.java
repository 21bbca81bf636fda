package dev.headgate.internal.alert;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Alert;
import dev.headgate.Webhook;
import dev.headgate.internal.alert.WebhookReply.Result;
import dev.headgate.internal.alert.WebhookRequest.Message;
import dev.headgate.internal.api.WebhookSpec;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.concurrent.WorkerPool;
import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts alerts to the webhook that is in force, in order and off the request path.
 *
 * <p>An alert stays in the backlog until it is delivered or given up, and only the one worker takes any out. So a
 * receiver that is failing gets one request at a time, and a webhook that replaces it gets all that it missed.
 */
final class WebhookQueue implements AutoCloseable {
    static final int BACKLOG = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(WebhookQueue.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration MAX_PAUSE = Duration.ofMinutes(1);

    // Together the pauses outlast the minute over which chat services count messages.
    private static final int ATTEMPTS = 6;
    private static final long FIRST_BACKOFF_MILLIS = 2_000;

    private final Supplier<@Nullable Webhook> webhook;
    private final WebhookClient client;
    private final Consumer<Duration> pause;
    private final Queue<Alert> backlog = new ArrayBlockingQueue<>(BACKLOG);
    private final WorkerPool worker = new WorkerPool("headgate-webhook", 1, 1);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final LogThrottle overflows = new LogThrottle();
    private final LogThrottle failures = new LogThrottle();

    WebhookQueue(Supplier<@Nullable Webhook> webhook) {
        this(webhook, TIMEOUT, null);
    }

    /** With a stand-in for sleeping, if one is given. */
    WebhookQueue(Supplier<@Nullable Webhook> webhook, Duration timeout, @Nullable Consumer<Duration> pause) {
        this.webhook = webhook;
        this.client = new WebhookClient(timeout);
        this.pause = pause == null ? this::sleep : pause;
    }

    /** Never waits. */
    void add(Alert alert) {
        if (webhook.get() == null || isClosing()) {
            return;
        }
        if (!backlog.offer(alert) && overflows.isDue()) {
            LOG.warn("Alerts are being dropped, since the webhook is {} behind", BACKLOG);
        }
        try {
            worker.execute(this::drain);
        } catch (RejectedExecutionException expected) {
            // A run that has yet to start will find the alert, or else the queue has just been closed.
        }
    }

    private void drain() {
        try {
            while (!backlog.isEmpty() && !Thread.currentThread().isInterrupted()) {
                Webhook hook = webhook.get();
                if (hook == null) {
                    LOG.warn("Dropped {} alert(s) that were waiting when the webhook was removed", backlog.size());
                    backlog.clear();
                } else {
                    deliver(Message.of(API.unwrap(hook), backlog));
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Takes the message's alerts out of the backlog, unless the webhook is changed first. */
    private void deliver(Message message) throws InterruptedException {
        WebhookSpec hook = message.hook();
        for (int attempt = 1; isInForce(hook); attempt++) {
            // Receivers check a signature's time against their own clock, whatever the limiter's says.
            WebhookReply reply = client.send(hook.format(), WebhookRequest.of(message, Instant.now()));
            if (reply.result() == Result.TRY_AGAIN && attempt < ATTEMPTS && !isClosing()) {
                LOG.debug("Attempt {} to post to the {} failed: {}", attempt, hook, reply.cause());
                pause.accept(backoff(attempt, reply.retryAfter()));
                continue;
            }
            if (reply.result() != Result.DELIVERED && failures.isDue()) {
                LOG.warn(
                        "Gave up posting {} alert(s) to the {} at attempt {}: {}",
                        message.alerts(),
                        hook,
                        attempt,
                        reply.cause());
            }
            for (int i = 0; i < message.alerts(); i++) {
                backlog.remove();
            }
            long spacing = spacingSeconds(hook.format());
            if (spacing > 0) {
                pause.accept(Duration.ofSeconds(spacing));
            }
            return;
        }
    }

    private boolean isInForce(WebhookSpec hook) {
        Webhook current = webhook.get();
        return current != null && API.unwrap(current).equals(hook);
    }

    private static Duration backoff(int attempt, Duration asked) {
        long millis = FIRST_BACKOFF_MILLIS << (attempt - 1);
        Duration own = Duration.ofMillis(millis + ThreadLocalRandom.current().nextLong(millis / 4));
        return asked.compareTo(own) < 0 ? own : asked.compareTo(MAX_PAUSE) < 0 ? asked : MAX_PAUSE;
    }

    /** Slack takes a message a second, Feishu 100 a minute, and the other two 20 a minute. */
    private static long spacingSeconds(Webhook.Format format) {
        return switch (format) {
            case JSON -> 0;
            case SLACK, FEISHU -> 1;
            case WECOM, DINGTALK -> 3;
        };
    }

    private void sleep(Duration length) {
        try {
            boolean unused = closing.await(length.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isClosing() {
        return closing.getCount() == 0;
    }

    /** Gives what is waiting one more attempt, within a second in all. */
    @Override
    public void close() {
        closing.countDown();
        worker.close();
        client.close();
        if (!backlog.isEmpty()) {
            LOG.warn("Closed with {} alert(s) not posted to the webhook", backlog.size());
        }
    }
}
