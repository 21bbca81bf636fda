package dev.headgate.sample.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.Cost;
import dev.headgate.Gate;
import dev.headgate.GatedRequest;
import dev.headgate.Limiter;
import dev.headgate.spring.RestGateInterceptor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Calls the model through its gate. Unless {@code model.url} is set, that is this application's own {@link FakeModel}. */
@Component
class ModelClient {
    private final Gate gate;
    private final RestClient rest;
    private final Environment environment;

    ModelClient(Limiter limiter, Environment environment) {
        this.gate = limiter.gate("model", "small");
        this.rest = RestClient.builder()
                .requestInterceptor(new RestGateInterceptor(gate))
                .build();
        this.environment = environment;
    }

    /** The model sends a line for each token. */
    void stream(Chat.Question question, String tenant, OutputStream out, AtomicLong tokens) {
        GatedRequest gated =
                GatedRequest.through(gate.withTenant(tenant).withCost(Cost.of("tokens", question.maxTokens())));
        rest.post()
                .uri(environment.resolveRequiredPlaceholders(
                        "${model.url:http://127.0.0.1:${local.server.port}/model}"))
                .header(GatedRequest.HEADER, gated.id())
                .body(question)
                .exchange((request, response) -> {
                    if (response.getStatusCode().isError()) {
                        throw new IOException("the model answered " + response.getStatusCode());
                    }
                    BufferedReader lines = new BufferedReader(new InputStreamReader(response.getBody(), UTF_8));
                    for (String token = lines.readLine(); token != null; token = lines.readLine()) {
                        tokens.incrementAndGet();
                        out.write((token + " ").getBytes(UTF_8));
                        out.flush();
                    }
                    return true;
                });
        gated.permit().settle(Cost.of("tokens", tokens.get()));
    }
}
