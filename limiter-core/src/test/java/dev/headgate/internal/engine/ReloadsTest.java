package dev.headgate.internal.engine;

import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.LimiterListener;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Policy;
import dev.headgate.RulesException;
import dev.headgate.internal.observe.Console;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

class ReloadsTest {
    private static final Call ANN = Call.to("api", "ann");

    private final List<String> heard = new CopyOnWriteArrayList<>();

    private Limiter start(Nodes nodes) {
        return nodes.start(nodes.builder("policies: { api: { limit: 2/h } }")
                .policy(policy("own", "1/h"))
                .listener(new LimiterListener() {
                    @Override
                    public void onReload(ReloadReport reload) {
                        heard.add(reload.error().orElse("in force"));
                    }
                }));
    }

    private static Policy policy(String name, String limit) {
        return Policy.named(name).limit(limit).build();
    }

    @OnBothStores
    void rulesFromCodeTakeTheFilesPlaceAndKeepTheCounters(Nodes nodes) {
        Limiter limiter = start(nodes);
        assertThat(granted(limiter, ANN, 9)).isEqualTo(2);
        String text = "policies: { api: { limit: 5/h } }";

        limiter.replaceRules("the table limits", text);

        assertThat(granted(limiter, ANN, 9)).isEqualTo(3);
        assertThat(limiter.policies()).extracting(Policy::name).containsExactly("api", "own");
        soon(() -> assertThat(heard).containsExactly("in force"));
    }

    @OnManualClock
    void policiesFromCodeTakeThePlaceOfThoseFromCodeAlone(Nodes nodes) {
        Limiter limiter = start(nodes);
        limiter.replacePolicies(List.of(policy("api", "7/h"), policy("new", "1/h")));
        assertThat(limiter.policies()).extracting(Policy::name).containsExactly("api", "new");
        assertThat(limiter.usage(ANN).get(0).quota()).isEqualTo(7);
        limiter.replacePolicies(List.of());
        assertThat(limiter.usage(ANN).get(0).quota()).isEqualTo(2);
    }

    @OnManualClock
    void faultyRulesAreThrownShownAndReportedAndTheOldOnesStay(Nodes nodes) {
        Limiter limiter = start(nodes);
        List<Policy> before = limiter.policies();
        Consumer<List<Policy>> needsApi = policies -> {
            if (policies.stream().noneMatch(policy -> policy.name().equals("api"))) {
                throw new IllegalArgumentException("an annotation names api");
            }
        };
        Console.of(limiter).checkReloads(needsApi);

        assertThatThrownBy(() -> limiter.replaceRules("db", "policies:\n  api: { limit: 5/huor }"))
                .isInstanceOf(RulesException.class)
                .hasMessageStartingWith("db:2:");
        assertThatThrownBy(() -> limiter.replaceRules("db", "policies: {}")).hasMessageContaining("an annotation");
        assertThatThrownBy(() -> limiter.replacePolicies(List.of(policy("a", "1/h"), policy("a", "2/h"))))
                .hasMessageContaining("twice");
        assertThatThrownBy(() -> limiter.replacePolicies(
                        List.of(Policy.named("a").key("tenant").limit("1/h").build())))
                .hasMessageContaining("resolver");

        assertThat(limiter.policies()).isSameAs(before);
        assertThat(Console.of(limiter).reloadError()).contains("resolver");
        soon(() -> assertThat(heard).hasSize(4).doesNotContain("in force"));
        limiter.replacePolicies(List.of());
        assertThat(Console.of(limiter).reloadError()).isNull();
        needsApi.accept(limiter.policies());
    }
}
