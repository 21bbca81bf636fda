package dev.headgate.sample.gateway;

import static java.util.stream.Collectors.joining;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A stand-in for a model provider: it repeats the last message, and reports real token counts. It is a server of its own
 * on loopback, so the gateway treats it just as it would a real one.
 */
public final class EchoModel extends HttpServlet {
    private static final String LABEL = "[echo is a stand-in, not a language model] You said: ";
    private static final Duration PER_WORD = Duration.ofMillis(20);

    private EchoModel() {}

    /** Serves on a free port until the process ends, and returns its base URL. */
    public static URI start() throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new EchoModel(), "/v1/chat/completions");
        server.setHandler(context);
        server.start();
        return URI.create("http://127.0.0.1:" + connector.getLocalPort() + "/v1");
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        JsonNode chat = Json.MAPPER.readTree(request.getInputStream());
        int input = 0;
        String last = "";
        for (JsonNode message : chat.path("messages")) {
            last = text(message.path("content"));
            input += Tokens.count(last);
        }
        int longest = chat.path("max_completion_tokens")
                .intValue(chat.path("max_tokens").intValue(Integer.MAX_VALUE));
        String reply = Tokens.cut(LABEL + last, longest);
        String finish = reply.length() < (LABEL + last).length() ? "length" : "stop";
        int output = Tokens.count(reply);
        ObjectNode usage = Json.object()
                .put("prompt_tokens", input)
                .put("completion_tokens", output)
                .put("total_tokens", input + output);
        ObjectNode head = Json.object()
                .put("id", "chatcmpl-" + UUID.randomUUID())
                .put("object", "chat.completion")
                .put("created", Instant.now().getEpochSecond())
                .put("model", chat.path("model").asString());

        if (!chat.path("stream").asBoolean(false)) {
            Json.send(response, choice(head, "message", first(reply), finish).set("usage", usage));
            return;
        }
        head.put("object", "chat.completion.chunk");
        Json.sendEvent(response, choice(head, "delta", first(""), null).toString());
        for (String word : reply.split("(?= )", -1)) {
            Json.sendEvent(
                    response,
                    choice(head, "delta", Json.object().put("content", word), null)
                            .toString());
            LockSupport.parkNanos(PER_WORD.toNanos());
        }
        Json.sendEvent(response, choice(head, "delta", Json.object(), finish).toString());
        head.set("usage", usage).putArray("choices");
        Json.sendEvent(response, head.toString());
        Json.sendEvent(response, Json.DONE);
    }

    /** A message's content is a string, or a list of parts. */
    private static String text(JsonNode content) {
        return content.stringValue(content.valueStream()
                .map(part -> part.path("text").stringValue(""))
                .collect(joining("\n")));
    }

    /** Only a stream's first delta has the role, since clients join up all the text that deltas have under one name. */
    private static ObjectNode first(String text) {
        return Json.object().put("role", "assistant").put("content", text).putNull("refusal");
    }

    private static ObjectNode choice(ObjectNode head, String field, ObjectNode message, @Nullable String finish) {
        ObjectNode answer = head.deepCopy();
        answer.putArray("choices")
                .addObject()
                .put("index", 0)
                .put("finish_reason", finish)
                .putNull("logprobs")
                .set(field, message);
        return answer;
    }
}
