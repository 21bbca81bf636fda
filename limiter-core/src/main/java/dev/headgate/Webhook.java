package dev.headgate;

import dev.headgate.internal.api.WebhookSpec;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where alerts are posted: {@code alerts} in the rules file.
 *
 * <p>Whoever has a chat service's URL can post to it, so neither the URL nor the secret appears in a message or in
 * {@link #toString()}. An immutable value.
 */
public final class Webhook {
    /** The shape of the body that is posted. */
    public enum Format {
        /** The event's fields, for a receiver of your own. The default. */
        JSON,

        /** A message for a Slack incoming webhook. */
        SLACK,

        /** A message for a WeCom group robot. */
        WECOM,

        /** A message for a DingTalk robot. */
        DINGTALK,

        /** A message for a Feishu or Lark bot. */
        FEISHU
    }

    final WebhookSpec spec;

    private Webhook(URI url, Format format, @Nullable String secret) {
        this.spec = new WebhookSpec(url, format, secret);
    }

    /**
     * A webhook that posts JSON.
     *
     * @throws IllegalArgumentException unless the URL is {@code http} or {@code https}, with a host and with no user
     */
    public static Webhook to(URI url) {
        if (!"https".equalsIgnoreCase(url.getScheme()) && !"http".equalsIgnoreCase(url.getScheme())) {
            throw new IllegalArgumentException("the URL of a webhook starts with https:// or http://");
        }
        if (url.getHost() == null || url.getPort() == 0 || url.getPort() > 65_535) {
            throw new IllegalArgumentException(
                    "the URL of a webhook needs a host of letters, digits, \".\" and \"-\", and a port up to 65535");
        }
        if (url.getRawUserInfo() != null) {
            throw new IllegalArgumentException(
                    "a user and password in the URL of a webhook would not be sent; put a token in its path or query");
        }
        return new Webhook(url, Format.JSON, null);
    }

    /**
     * This webhook, posting in another shape.
     *
     * @throws IllegalArgumentException if it has a secret and the format is Slack's or WeCom's, which have no signature
     */
    public Webhook withFormat(Format format) {
        return new Webhook(spec.url(), Objects.requireNonNull(format, "format"), spec.secret());
    }

    /**
     * This webhook, for a receiver that checks signatures made with this secret.
     *
     * @throws IllegalArgumentException if the secret is blank, or the format is Slack's or WeCom's
     */
    public Webhook withSecret(String secret) {
        if (secret.isBlank()) {
            throw new IllegalArgumentException("the secret of a webhook cannot be blank");
        }
        return new Webhook(spec.url(), spec.format(), secret);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Webhook that && spec.equals(that.spec);
    }

    @Override
    public int hashCode() {
        return Objects.hash(spec.url(), spec.format());
    }

    @Override
    public String toString() {
        return spec.toString();
    }
}
