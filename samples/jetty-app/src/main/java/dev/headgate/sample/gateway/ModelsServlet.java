package dev.headgate.sample.gateway;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Lists the models as OpenAI does, with their prices added. */
final class ModelsServlet extends HttpServlet {
    private final Models models;

    ModelsServlet(Models models) {
        this.models = models;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ObjectNode body = Json.object().put("object", "list");
        ArrayNode list = body.putArray("data");
        add(list, Models.AUTO);
        for (Model model : models.all()) {
            ObjectNode entry = add(list, model.name())
                    .put("quality", model.quality())
                    .put("input", model.input())
                    .put("output", model.output());
            model.tiers()
                    .forEach((tier, prices) -> entry.withObjectProperty("tiers")
                            .putObject(tier)
                            .put("input", prices.input())
                            .put("output", prices.output()));
        }
        Json.send(response, body);
    }

    private static ObjectNode add(ArrayNode list, String name) {
        return list.addObject()
                .put("id", name)
                .put("object", "model")
                .put("created", 0)
                .put("owned_by", "sample");
    }
}
