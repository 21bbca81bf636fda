package dev.headgate.internal.alert;

import dev.headgate.Webhook;
import dev.headgate.internal.text.Spelling;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * What came of one attempt to post.
 *
 * @param cause for the log, so none of the receiver's or an exception's words: they may repeat the URL
 * @param retryAfter the pause that the receiver asked for; zero or less if none
 */
record WebhookReply(Result result, String cause, Duration retryAfter) {
    enum Result {
        DELIVERED,
        TRY_AGAIN,
        REJECTED
    }

    private static final int WECOM_OR_DINGTALK_BUSY = -1;
    private static final Set<Integer> WECOM_TOO_FAST = Set.of(45009, 45033);
    private static final Set<Integer> DINGTALK_TOO_FAST = Set.of(130101, 410100, 660026);
    private static final Set<Integer> FEISHU_TOO_FAST = Set.of(11232, 11233);
    private static final int FEISHU_MALFORMED_OR_TOO_FAST = 9499;

    static WebhookReply unanswered(String cause) {
        return new WebhookReply(Result.TRY_AGAIN, cause, Duration.ZERO);
    }

    /** Whether the service reports errors in the body, even under a status of 200. */
    static boolean needsBody(Webhook.Format format) {
        return format != Webhook.Format.JSON && format != Webhook.Format.SLACK;
    }

    static WebhookReply of(Webhook.Format format, int status, @Nullable String retryAfter, String body) {
        boolean delivered = status / 100 == 2;
        boolean passing = status == 408 || (status / 100 == 5 && status != 501);
        boolean tooFast = status == 429;
        String cause =
                (status / 100 == 3 ? "redirects are not followed, so give the final URL; " : "") + "status " + status;
        if (needsBody(format)) {
            Map<?, ?> members = members(body);
            if (members.get(format == Webhook.Format.FEISHU ? "code" : "errcode") instanceof Integer code) {
                delivered &= code == 0;
                passing |= code == WECOM_OR_DINGTALK_BUSY && format != Webhook.Format.FEISHU;
                tooFast |= isTooFast(format, code, String.valueOf(members.get("msg")));
                cause += ", code " + code;
            } else if (delivered) {
                delivered = false;
                cause += ", but not the answer of " + Spelling.of(format) + "; check the URL and the format";
            }
        }
        if (tooFast && format != Webhook.Format.JSON) {
            cause +=
                    ", which means too many messages. All nodes share the bot's rate: give each its own bot, or use the"
                            + " format json and a receiver of your own";
        }
        Result result = delivered ? Result.DELIVERED : passing || tooFast ? Result.TRY_AGAIN : Result.REJECTED;
        return new WebhookReply(result, cause, retryAfter == null ? Duration.ZERO : pause(retryAfter.strip()));
    }

    private static boolean isTooFast(Webhook.Format format, int code, String message) {
        return switch (format) {
            case WECOM -> WECOM_TOO_FAST.contains(code);
            case DINGTALK -> DINGTALK_TOO_FAST.contains(code);
            case FEISHU ->
                FEISHU_TOO_FAST.contains(code)
                        || (code == FEISHU_MALFORMED_OR_TOO_FAST && message.contains("too many"));
            case JSON, SLACK -> false;
        };
    }

    private static Map<?, ?> members(String json) {
        LoadSettings settings =
                LoadSettings.builder().setMaxAliasesForCollections(0).build();
        try {
            return new Load(settings).loadFromString(json) instanceof Map<?, ?> members ? members : Map.of();
        } catch (YamlEngineException notJson) {
            return Map.of();
        }
    }

    private static Duration pause(String retryAfter) {
        try {
            return retryAfter.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(retryAfter))
                    : Duration.between(
                            Instant.now(), ZonedDateTime.parse(retryAfter, DateTimeFormatter.RFC_1123_DATE_TIME));
        } catch (DateTimeParseException neither) {
            return Duration.ZERO;
        }
    }
}
