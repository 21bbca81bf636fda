package dev.headgate.internal.alert;

import static dev.headgate.internal.text.JsonText.string;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.Alert;
import dev.headgate.Usage;
import dev.headgate.Webhook;
import dev.headgate.internal.api.WebhookSpec;
import dev.headgate.internal.model.Units;
import dev.headgate.internal.text.Spelling;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One attempt to post a message, in the shape and with the signature that the receiver expects. */
record WebhookRequest(URI url, Map<String, String> headers, String body) {
    /** WeCom takes 2,048 bytes of text, which is the least of the chat services. */
    private static final int MAX_TEXT_BYTES = 2_000;

    /**
     * What stays the same over all attempts.
     *
     * @param alerts how many alerts it tells of
     * @param content the whole body for {@code json}, else the text
     */
    record Message(WebhookSpec hook, int alerts, String content) {
        /** The first alert and, for a chat, as many of the next as fit: chats take few messages a minute. */
        static Message of(WebhookSpec hook, Iterable<Alert> waiting) {
            if (hook.format() == Webhook.Format.JSON) {
                return new Message(hook, 1, fields(waiting.iterator().next()));
            }
            StringJoiner text = new StringJoiner("\n");
            int alerts = 0;
            int bytes = 0;
            for (Alert alert : waiting) {
                String line = AlertText.of(alert);
                bytes += line.getBytes(UTF_8).length + 1;
                if (alerts > 0 && bytes > MAX_TEXT_BYTES) {
                    break;
                }
                text.add(line);
                alerts++;
            }
            return new Message(hook, alerts, text.toString());
        }
    }

    static WebhookRequest of(Message message, Instant now) {
        WebhookSpec hook = message.hook();
        String content = message.content();
        return switch (hook.format()) {
            case JSON -> json(hook, content, now.getEpochSecond());
            case SLACK ->
                new WebhookRequest(hook.url(), Map.of(), "{\"text\":" + string(content) + ",\"mrkdwn\":false}");
            case WECOM -> new WebhookRequest(hook.url(), Map.of(), textMessage(content));
            case DINGTALK -> new WebhookRequest(dingTalkUrl(hook, now.toEpochMilli()), Map.of(), textMessage(content));
            case FEISHU -> feishu(hook, content, now.getEpochSecond());
        };
    }

    private static String fields(Alert alert) {
        Usage usage = alert.usage();
        String unit = usage.limit().unit();
        return "{\"id\":\"" + UUID.randomUUID() + '"'
                + ",\"kind\":" + string(Spelling.of(alert.kind()))
                + ",\"time\":\"" + alert.time() + '"'
                + ",\"policy\":" + string(usage.policy())
                + ",\"limit\":" + string(usage.name())
                + ",\"key\":" + (alert.key().isEmpty() ? "null" : string(alert.maskedKey()))
                + ",\"plan\":" + usage.plan().map(plan -> string(plan)).orElse("null")
                + ",\"unit\":" + string(unit)
                + ",\"quota\":" + Units.toQuantity(unit, usage.quota()).toPlainString()
                + ",\"used\":" + Units.toQuantity(unit, usage.used()).toPlainString()
                + ",\"remaining\":" + Units.toQuantity(unit, usage.remaining()).toPlainString()
                + ",\"resets-at\":" + (usage.limit().isConcurrent() ? "null" : "\"" + usage.resetsAt() + '"')
                + "}";
    }

    private static WebhookRequest json(WebhookSpec hook, String body, long seconds) {
        String secret = hook.secret();
        if (secret == null) {
            return new WebhookRequest(hook.url(), Map.of(), body);
        }
        String signature = HexFormat.of().formatHex(hmac(secret, seconds + "." + body));
        return new WebhookRequest(hook.url(), Map.of("Headgate-Signature", "t=" + seconds + ",v1=" + signature), body);
    }

    private static String textMessage(String text) {
        return "{\"msgtype\":\"text\",\"text\":{\"content\":" + string(text) + "}}";
    }

    private static URI dingTalkUrl(WebhookSpec hook, long millis) {
        String secret = hook.secret();
        if (secret == null) {
            return hook.url();
        }
        String sign = Base64.getEncoder().encodeToString(hmac(secret, millis + "\n" + secret));
        String withoutFragment = hook.url().toString().split("#", 2)[0];
        return URI.create(withoutFragment + (hook.url().getRawQuery() == null ? "?" : "&") + "timestamp=" + millis
                + "&sign=" + URLEncoder.encode(sign, UTF_8));
    }

    private static WebhookRequest feishu(WebhookSpec hook, String text, long seconds) {
        String secret = hook.secret();
        // Feishu makes the key of what DingTalk signs, and signs nothing with it.
        String signature = secret == null
                ? ""
                : "\"timestamp\":\"" + seconds + "\",\"sign\":\""
                        + Base64.getEncoder().encodeToString(hmac(seconds + "\n" + secret, "")) + "\",";
        return new WebhookRequest(
                hook.url(),
                Map.of(),
                "{" + signature + "\"msg_type\":\"text\",\"content\":{\"text\":" + string(text) + "}}");
    }

    private static byte[] hmac(String key, String data) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
            return mac.doFinal(data.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JVM has HmacSHA256", e);
        }
    }

    /** Leaves the URL out: it is a secret. */
    @Override
    public String toString() {
        return "a request to a webhook";
    }
}
