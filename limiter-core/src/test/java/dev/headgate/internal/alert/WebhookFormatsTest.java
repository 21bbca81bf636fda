package dev.headgate.internal.alert;

import static dev.headgate.internal.api.Bridge.API;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headgate.Alert;
import dev.headgate.Webhook;
import dev.headgate.Webhook.Format;
import dev.headgate.internal.alert.HookServer.Post;
import dev.headgate.internal.alert.WebhookRequest.Message;
import dev.headgate.internal.model.Identity;
import dev.headgate.testing.Docs;
import java.net.URI;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookFormatsTest {
    private static final String LINE = "Headgate: \"alice\" (plan pro) is near the limit chat.budget:"
            + " 1,200.50 of 1,500.00 USD used, resets at 2027-02-01T00:00:00Z.";
    private static final Webhook HOOK = Webhook.to(URI.create("http://127.0.0.1/send?access_token=a#part"));

    private static Post posted(Format format, String secret, Alert alert) throws InterruptedException {
        try (HookServer server = new HookServer()) {
            Webhook hook =
                    secret == null ? server.hook(format) : server.hook(format).withSecret(secret);
            try (WebhookQueue queue = new WebhookQueue(() -> hook)) {
                queue.add(alert);
                Post post = server.next();
                assertThat(post.method()).isEqualTo("POST");
                assertThat(post.headers().getFirst("Content-Type")).isEqualTo("application/json; charset=utf-8");
                assertThat(post.uri().toString()).startsWith("/hook?key=" + HookServer.TOKEN);
                return post;
            }
        }
    }

    private static Post posted(Format format) throws InterruptedException {
        return posted(format, null, SampleAlerts.about("alice"));
    }

    @Test
    void jsonIsAsTheManualShowsIt() throws InterruptedException {
        String id = "[0-9a-f-]{36}";
        assertThat(posted(Format.JSON).body().replaceFirst(id, "ID"))
                .isEqualToIgnoringWhitespace(
                        Docs.blocks("docs/alerts.md", "json").get(0).replaceFirst(id, "ID"));
    }

    @Test
    void eachChatGetsPlainTextInItsOwnShape() throws InterruptedException {
        Map<String, Object> text = Map.of("msgtype", "text", "text", Map.of("content", LINE));
        assertThat(posted(Format.SLACK).at()).isEqualTo(Map.of("text", LINE, "mrkdwn", false));
        assertThat(posted(Format.WECOM).at()).isEqualTo(text);
        assertThat(posted(Format.DINGTALK).at()).isEqualTo(text);
        assertThat(posted(Format.FEISHU).at()).isEqualTo(Map.of("msg_type", "text", "content", Map.of("text", LINE)));
        assertThat(Docs.blocks("docs/alerts.md", "text")).contains(LINE + "\n");
    }

    /** The expected values are from Python's {@code hmac}. */
    @Test
    void signaturesFollowEachScheme() {
        assertThat(signed(Format.JSON).headers())
                .containsEntry(
                        "Headgate-Signature",
                        "t=1800000000,v1=3d3452568c91086aca1a72d4cc49bcc890442d4f810cfabb70a55722ff6d149a");
        assertThat(signed(Format.DINGTALK).url())
                .hasToString(
                        "http://127.0.0.1/send?access_token=a&timestamp=1800000000123&sign=y7iBv6CfNPws3WSDWn3HB8QbrH81VG0NUXRqmXhlOxw%3D");
        assertThat(signed(Format.FEISHU).body())
                .startsWith("{\"timestamp\":\"1800000000\",\"sign\":\"2EYCJsMVABdS0zzOgqJZDv9iK5tuYHH+fZMpyWv3VJE=\",");
    }

    private static WebhookRequest signed(Format format) {
        Message message = new Message(API.unwrap(HOOK.withFormat(format).withSecret("SEC1")), 1, "{}");
        return WebhookRequest.of(message, Instant.ofEpochMilli(1_800_000_000_123L));
    }

    @Test
    void signaturesArriveWithTheRealTime() throws InterruptedException {
        Alert alert = SampleAlerts.about("alice");
        long before = Instant.now().getEpochSecond();
        assertThat(Long.parseLong((String) posted(Format.FEISHU, "SEC1", alert).at("timestamp")))
                .isBetween(before, Instant.now().getEpochSecond());
        assertThat(posted(Format.DINGTALK, "SEC1", alert).uri().getQuery()).matches(".*&timestamp=\\d{13}&sign=.{43}=");
        assertThat(posted(Format.JSON, "SEC1", alert).headers().getFirst("Headgate-Signature"))
                .matches("t=\\d{10},v1=[0-9a-f]{64}");
    }

    @ParameterizedTest
    @EnumSource(names = {"SLACK", "WECOM"})
    void aSecretThatNothingWouldCheckIsRefused(Format format) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HOOK.withFormat(format).withSecret("SEC1"))
                .withMessageContaining("takes no secret");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HOOK.withSecret("SEC1").withFormat(format));
    }

    @ParameterizedTest
    @EnumSource
    void aKeyThatCouldBeASecretIsMasked(Format format) throws InterruptedException {
        Alert alert = SampleAlerts.about(Identity.of(0, "sk-live-1234", false));
        assertThat(posted(format, null, alert).body())
                .contains(alert.maskedKey())
                .doesNotContain("sk-live");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<!channel> <@U1> @here #general &lt;",
                "<at user_id=\"all\">all</at>",
                "[pay](https://example.com) www.example.com",
                "*a* `b` ~c~ :smile: [OK]",
                "a\"}\\\r\nHeadgate\u2028\u202e\ud800",
                "\uff20all example\u3002com example\uff0ecom"
            })
    void aCallersTextStaysText(String name) throws InterruptedException {
        Alert alert = SampleAlerts.about(name);
        String line = (String) posted(Format.SLACK, null, alert).at("text");
        assertThat(line.substring("Headgate: \"".length(), line.indexOf("\" (plan pro)")))
                .matches("([\\w /+-]|%[0-9A-F]{2}|\\[([.:]|at)])+");
        assertThat(posted(Format.JSON, null, alert).at("key")).isEqualTo(name);
    }

    @Test
    void ordinaryNamesStayReadable() {
        assertThat(AlertText.of(SampleAlerts.about("a_b@example.com"))).contains("\"a_b[at]example[.]com\"");
        assertThat(AlertText.of(SampleAlerts.about("\u5f20\u4f1f"))).contains("\"\u5f20\u4f1f\"");
        assertThat(AlertText.of(SampleAlerts.about(Identity.of(0, "", false)))).startsWith("Headgate: all traffic ");
    }

    @Test
    void aMessageFitsTheSmallestChat() {
        for (String name : List.of("a", "\u5f20".repeat(64), "\u202e".repeat(64), "x".repeat(100_000))) {
            Message message = Message.of(
                    API.unwrap(HOOK.withFormat(Format.WECOM)), Collections.nCopies(100, SampleAlerts.about(name)));
            assertThat(message.content().getBytes(UTF_8).length).isBetween(1_500, 2_048);
            assertThat(message.content()).hasLineCount(message.alerts());
        }
    }
}
