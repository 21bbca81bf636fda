package dev.headgate.internal.api;

import dev.headgate.Webhook;
import dev.headgate.internal.text.Spelling;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** What a {@code Webhook} wraps. The URL and the secret are left out of its text. */
public record WebhookSpec(
        URI url, Webhook.Format format, @Nullable String secret) {
    public WebhookSpec {
        if (secret != null && (format == Webhook.Format.SLACK || format == Webhook.Format.WECOM)) {
            throw new IllegalArgumentException(
                    "a " + Spelling.of(format) + " webhook checks no signature, so it takes no secret; leave it out");
        }
    }

    @Override
    public String toString() {
        return (secret == null ? "" : "signed ") + Spelling.of(format) + " webhook";
    }
}
