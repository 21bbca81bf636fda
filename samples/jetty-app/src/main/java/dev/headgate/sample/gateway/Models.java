package dev.headgate.sample.gateway;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The price list, best model first. */
record Models(List<Model> all) {
    static final String AUTO = "auto";

    /** Reads a file, or else the built-in models.yaml. */
    static Models read(@Nullable Path file) throws IOException {
        YAMLMapper yaml = YAMLMapper.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .build();
        try (InputStream in = file == null
                ? requireNonNull(Models.class.getResourceAsStream("/dev/headgate/sample/models.yaml"))
                : new FileInputStream(file.toFile())) {
            List<Model> models = yaml.readTree(in).properties().stream()
                    .map(Models::model)
                    .sorted(comparing(Model::quality).reversed())
                    .toList();
            if (models.isEmpty()) {
                throw new IllegalArgumentException("it lists no models");
            }
            return new Models(models);
        } catch (JacksonException | IllegalArgumentException e) {
            throw new IOException(file + ": " + String.valueOf(e.getMessage()).replaceAll("\\s+", " "), e);
        }
    }

    private static Model model(Map.Entry<String, JsonNode> entry) {
        JsonNode facts = entry.getValue();
        BigDecimal input = price(facts, "input");
        BigDecimal output = price(facts, "output");
        if (!facts.path("quality").isInt() || input.signum() < 0 || output.signum() < 0) {
            throw new IllegalArgumentException(
                    entry.getKey() + " needs a quality and two prices, as in { quality: 2, input: 3, output: 15 }");
        }
        int quality = facts.path("quality").asInt();
        return new Model(entry.getKey(), quality, input, output, tiers(entry.getKey(), quality, facts.path("tiers")));
    }

    private static Map<String, Model> tiers(String name, int quality, JsonNode listed) {
        boolean priced = listed.valueStream()
                .allMatch(tier -> price(tier, "input").signum() >= 0
                        && price(tier, "output").signum() >= 0);
        if (!priced || !(listed.isObject() || listed.isMissingNode())) {
            throw new IllegalArgumentException(
                    name + " needs two prices for each tier, as in tiers: { priority: { input: 6, output: 30 } }");
        }
        Map<String, Model> tiers = new HashMap<>();
        listed.forEachEntry((tier, facts) ->
                tiers.put(tier, new Model(name, quality, price(facts, "input"), price(facts, "output"), Map.of())));
        return Map.copyOf(tiers);
    }

    /** Negative if it is missing. */
    private static BigDecimal price(JsonNode facts, String name) {
        return facts.path(name).decimalValue(BigDecimal.valueOf(-1));
    }

    /** The models that a call may have: the one that it names, or all, if its tier has a price there. */
    Models openTo(ChatRequest request) throws ApiError {
        List<Model> asked = request.model().equals(AUTO) ? all : List.of(named(request.model()));
        List<Model> priced = asked.stream()
                .filter(model -> model.hasPricesFor(request.tier()))
                .toList();
        if (priced.isEmpty()) {
            throw ApiError.invalid("This service_tier has no price for this model. Leave it out, or see /v1/models.");
        }
        return new Models(priced);
    }

    private Model named(String name) throws ApiError {
        for (Model model : all) {
            if (model.name().equals(name)) {
                return model;
            }
        }
        String names = all.stream().map(Model::name).collect(joining(", "));
        throw new ApiError(404, "model_not_found", "Give one of these models: " + names + ", " + AUTO + ".");
    }

    /**
     * The best model that the budget allows, then ever cheaper ones to fall back on. If none is affordable, the cheapest:
     * the answer is then capped lower, or the limiter refuses the call and says when to come back.
     */
    List<Model> within(BigDecimal budget, ChatRequest request) {
        List<Model> chosen = new ArrayList<>();
        for (Model model : all) {
            BigDecimal price = request.highestPrice(model);
            if (chosen.isEmpty()
                    ? price.compareTo(budget) <= 0
                    : price.compareTo(request.highestPrice(chosen.get(chosen.size() - 1))) < 0) {
                chosen.add(model);
            }
        }
        return chosen.isEmpty()
                ? List.of(all.stream().min(comparing(request::highestPrice)).orElseThrow())
                : chosen;
    }
}
