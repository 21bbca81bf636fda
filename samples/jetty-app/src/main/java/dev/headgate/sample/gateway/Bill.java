package dev.headgate.sample.gateway;

import dev.headgate.Cost;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Adds up what an answer costs: the usage that the upstream reports, or without one, the tokens that were seen. */
final class Bill {
    private static final Logger LOG = LoggerFactory.getLogger(Bill.class);
    private static final Set<String> WARNED_OF = ConcurrentHashMap.newKeySet();

    private final Model model;
    private final long estimatedInput;
    private final StringBuilder written = new StringBuilder();
    private JsonNode usage = Json.object();
    private String tier;

    Bill(Model model, ChatRequest chat) {
        this.model = model;
        this.estimatedInput = chat.inputTokens();
        this.tier = chat.tier();
    }

    /** Takes in a whole answer, or one chunk of a stream. */
    void add(JsonNode answer) {
        if (answer.hasNonNull("usage")) {
            usage = answer.path("usage");
        }
        tier = answer.path("service_tier").stringValue(tier);
        JsonNode choices = answer.path("choices");
        // Servers differ in their name for it, and one may send the same text under both.
        String reasoning = choices.findPath("reasoning").isString() ? "reasoning" : "reasoning_content";
        for (String field : new String[] {"content", "refusal", reasoning, "arguments"}) {
            choices.findValues(field).forEach(text -> written.append(text.stringValue("")));
        }
    }

    Cost total() {
        int input = usage.path("prompt_tokens").intValue(-1);
        int output = usage.path("completion_tokens").intValue(-1);
        int total = usage.path("total_tokens").intValue(-1);
        if (input >= 0 && total > input) {
            // OpenAI counts reasoning within completion_tokens, and xAI beside them. The total has it once in both.
            output = Math.max(output, total - input);
        }
        if (!model.hasPricesFor(tier) && WARNED_OF.add(model.name())) {
            LOG.warn(
                    "The model {} answered in the service_tier {}, which is charged at the standard prices. Give it its own"
                            + " under \"tiers\" in the models file",
                    model.name(),
                    Json.MAPPER.writeValueAsString(tier));
        }
        return model.inTier(tier)
                .cost(input < 0 ? estimatedInput : input, output < 0 ? Tokens.count(written.toString()) : output);
    }
}
