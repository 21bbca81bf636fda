package dev.headgate.sample.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.sample.gateway.Estimator.Order;
import dev.headgate.sample.gateway.Upstream.Answer;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Serves a call whose highest cost the filter has reserved, and settles for what it did cost.
 *
 * <p>However a call ends, it is settled or refunded before its last byte is sent, so the customer's next call sees it.
 */
final class ChatServlet extends HttpServlet {
    private final Upstream upstream;
    private final Set<RunningChat> running = ConcurrentHashMap.newKeySet();

    ChatServlet(Upstream upstream) {
        this.upstream = upstream;
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Order order = Estimator.order(request);
        RunningChat call = new RunningChat(RateLimitFilter.permit(request), order.chat());
        running.add(call);
        try {
            Answer answer = upstream.ask(order.chat(), order.models());
            try (InputStream body = answer.body()) {
                response.setHeader("X-Model", answer.model().name());
                if (order.chat().streams()) {
                    relayStream(order.chat(), answer, call, response);
                } else {
                    relayWhole(answer, call, response);
                }
            }
        } catch (ApiError e) {
            if (e.isClientsFault()) {
                call.chargeOnlyTheRequest(); // It still counts as a request, or bad ones could flood the upstream.
            } else {
                call.refund();
            }
            e.send(response);
        } finally {
            running.remove(call);
        }
    }

    /** Settles the calls that the server has cut off. Their threads may be in a read that no interrupt ends. */
    @Override
    public void destroy() {
        running.forEach(RunningChat::cutOff);
    }

    private static void relayWhole(Answer answer, RunningChat call, HttpServletResponse response)
            throws IOException, ApiError {
        JsonNode completion;
        try {
            completion = Json.MAPPER.readTree(answer.body());
        } catch (JacksonException e) {
            throw Upstream.failure(answer.model(), "its answer broke off, or is not JSON");
        }
        if (!completion.path("choices").isArray()) {
            throw Upstream.failure(answer.model(), "its answer has no choices");
        }
        call.add(answer.model(), completion);
        call.settle(answer.model());
        Json.send(response, completion);
    }

    private static void relayStream(ChatRequest chat, Answer answer, RunningChat call, HttpServletResponse response)
            throws IOException, ApiError {
        BufferedReader events = new BufferedReader(new InputStreamReader(answer.body(), UTF_8));
        String last = Json.DONE;
        try {
            for (JsonNode chunk = next(events, answer); chunk != null; chunk = next(events, answer)) {
                call.add(answer.model(), chunk);
                if (chunk.path("choices").has(0) || chat.wantsUsageInStream()) {
                    Json.sendEvent(response, chunk.toString());
                }
            }
        } catch (ApiError broken) {
            if (!response.isCommitted()) {
                throw broken;
            }
            last = broken.body().toString();
        } catch (IOException clientHungUp) {
            call.settle(answer.model());
            return;
        }
        call.settle(answer.model());
        Json.sendEvent(response, last);
    }

    /** The next chunk of the upstream's stream, or null at its proper end. */
    private static @Nullable JsonNode next(BufferedReader events, Answer answer) throws ApiError {
        try {
            for (String line = events.readLine(); line != null; line = events.readLine()) {
                String data = line.startsWith("data:") ? line.substring(5).strip() : "";
                if (data.equals(Json.DONE)) {
                    return null;
                }
                if (!data.isEmpty()) {
                    JsonNode chunk = Json.MAPPER.readTree(data);
                    if (chunk.hasNonNull("error")) {
                        throw Upstream.failure(answer.model(), "its stream reported an error");
                    }
                    return chunk;
                }
            }
            throw Upstream.failure(answer.model(), "its stream ended early");
        } catch (IOException | JacksonException e) {
            throw Upstream.failure(answer.model(), "its stream broke off");
        }
    }
}
