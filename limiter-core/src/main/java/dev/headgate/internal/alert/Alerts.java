package dev.headgate.internal.alert;

import static dev.headgate.internal.api.Bridge.API;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.Alert;
import dev.headgate.Policy;
import dev.headgate.Webhook;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.LogThrottle;
import dev.headgate.internal.model.Identity;
import dev.headgate.internal.model.Window;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledLimit;
import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Outcome;
import dev.headgate.internal.store.Reading;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.store.Store;
import dev.headgate.internal.text.Spelling;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the alerts in the store's answers, and raises each once.
 *
 * <p>The right to raise one is itself a limit, of one a window, so exactly one node wins it. No caller waits for that.
 * A node then remembers until when it need not ask again.
 */
public final class Alerts {
    private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
    private static final int MAX_REMEMBERED = 100_000;

    private record Subject(String meter, String key) {}

    private final Store store;
    private final LongSupplier clock;
    private final Listeners listeners;
    private final Supplier<@Nullable Webhook> webhook;
    private final WebhookQueue posts;
    private final LogThrottle shadowRefusals = new LogThrottle();
    private final Cache<Subject, Long> quietUntil = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .executor(Runnable::run)
            .build();

    public Alerts(Store store, LongSupplier clock, Listeners listeners, Supplier<@Nullable Webhook> webhook) {
        this.store = store;
        this.clock = clock;
        this.listeners = listeners;
        this.webhook = webhook;
        this.posts = new WebhookQueue(webhook);
    }

    public void review(List<Charge> charges, Outcome outcome) {
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            CompiledLimit limit = charge.limit();
            Reading reading = outcome.readings().get(i);
            if (reading.waitMicros() > 0) {
                refused(charge, reading);
            } else if (outcome.applied() && limit.warnsAt(reading)) {
                raise(Alert.Kind.WARNING, limit.warned(), charge, reading);
            }
        }
    }

    private void refused(Charge charge, Reading reading) {
        CompiledLimit limit = charge.limit();
        if (limit.policy().mode() == Policy.Mode.SHADOW) {
            if (shadowRefusals.isDue()) {
                LOG.info(
                        "The shadow limit {} would have refused {}",
                        limit.name(),
                        Spelling.quote(charge.who().masked()));
            }
            raise(Alert.Kind.SHADOW_REFUSAL, limit.refused(), charge, reading);
        } else if (reading.waitMicros() != Reading.NEVER) {
            raise(Alert.Kind.EXHAUSTED, limit.refused(), charge, reading);
        }
    }

    private void raise(Alert.Kind kind, List<Meter> rights, Charge charge, Reading reading) {
        if (rights.isEmpty() || (listeners.isEmpty() && webhook.get() == null)) {
            return;
        }
        Identity who = charge.who();
        Meter right = rights.get(who.source());
        Subject subject = new Subject(right.id(), who.key());
        long now = clock.getAsLong();
        Long quiet = quietUntil.getIfPresent(subject);
        if (quiet != null && now < quiet) {
            return;
        }
        quietUntil.put(subject, now + Window.SECOND);
        Futures.onSuccess(store.apply(List.of(Step.take(right, who.key(), 1))), outcome -> {
            Reading won = outcome.readings().get(0);
            if (won.known()) {
                quietUntil.put(subject, now + won.wholeInMicros());
            }
            if (outcome.applied()) {
                Instant time = Instant.EPOCH.plus(now, ChronoUnit.MICROS);
                deliver(API.alert(kind, who, charge.usage(reading), time));
            }
        });
    }

    private void deliver(Alert alert) {
        listeners.tell(listener -> listener.onAlert(alert));
        posts.add(alert);
    }

    public void close() {
        posts.close();
    }
}
