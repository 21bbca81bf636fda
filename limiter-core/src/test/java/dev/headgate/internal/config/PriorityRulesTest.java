package dev.headgate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Call;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.RulesException;
import dev.headgate.testing.LogCapture;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriorityRulesTest {
    private static Limiter start(String policy) {
        Limiter limiter = Limiter.builder().shutdownTimeout(Duration.ZERO).build();
        try {
            limiter.replaceRules(
                    "rules.yaml",
                    "policies:\n  p:\n    limit: 100/min\n"
                            + policy.replace(";", "\n").indent(4));
            return limiter;
        } catch (RulesException e) {
            limiter.close();
            throw e;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            priority: header:tier                                      # 4 # list two priorities or more
            priorities: [only]                                         # 4 # list two priorities or more
            priorities:                                                # 4 # the value is missing
            priorities: [a, b, A]                                      # 4 # "A" is given twice
            priorities: [a, b, c, d, e, f, g, h, i]                    # 4 # up to 8 priorities
            priorities: [a, b];priority: batch                         # 5 # batch
            priorities: [a, b];priority: ip + principal                # 5 # a priority
            headroom: { a: 10% }                                       # 4 # list two priorities or more
            priorities: [fast, slow];headroom: { fsat: 10% }           # 5 # did you mean "fast"
            priorities: [a, b];headroom: { b: 10% }                    # 5 # "b" is the lowest
            priorities: [a, b];headroom: 30%                           # 5 # interactive: 30%
            priorities: [a, b];headroom: { a: 100% }                   # 5 # from 1% to 99%
            priorities: [a, b, c];headroom:;  a: 60%;  b: 40%          # 7 # adds up to 100%
            lockout: 1h;priorities: [a, b];headroom: { a: 10% }        # 6 # policy of its own
            queue: { fair-by: global }                                 # 4 # all calls are one tenant
            queue: { fair-by: pricnipal }                              # 4 # principal
            queue: { weights: { pro: 3 } }                             # 4 # add it under "plans"
            plans: { pro: {} };queue: { weights: { pro: 0 } }          # 5 # from 1 to 1000
            fair-by: principal                                         # 4 # it belongs under queue
            """)
    void aFaultNamesItsLineAndItsCause(String policy, int line, String cause) {
        assertThatThrownBy(() -> start(policy))
                .isInstanceOf(RulesException.class)
                .hasMessageStartingWith("rules.yaml:" + line + ":")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            priorities: [a, b];headroom: { a: 1% };plans: { small: 50/min }                       # rounds to nothing under the limit p
            match: /a;priorities: [a, b];queue: {}                                                # every request has the lowest priority
            match: /a;priorities: [a, b];priority: header:tier                                    # since none waits
            match: /a;plans: { pro: {} };queue: { weights: { pro: 2 } }                           # since it has no tenant
            key: global;customers: { acme: { limit: 5/s } };plans: { pro: {} };queue: { weights: { pro: 2 } } # a global key has no customers
            """)
    void aSettingThatWouldDoNothingIsWarnedOf(String policy, String warning) {
        try (LogCapture log = new LogCapture()) {
            start(policy).close();
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("WARN"))
                    .singleElement()
                    .asString()
                    .contains(warning);
        }
    }

    @Test
    void customersOfAGlobalKeyCanBeTenants() {
        try (LogCapture log = new LogCapture()) {
            start(
                            "key: global;customers: { acme: pro };plans: { pro: {} };queue: { fair-by: principal, weights: { pro: 2 } }")
                    .close();
            assertThat(log.lines()).noneMatch(line -> line.startsWith("WARN"));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {"mode: enforce # the policy p, since that lists none", "priorities: [a, b] # one of [a, b]"})
    void aPriorityFromCodeThatDoesNothingIsWarnedOfOnce(String policy, String warning) {
        try (LogCapture log = new LogCapture();
                Limiter limiter = start(policy)) {
            assertThat(Nodes.granted(limiter, Call.to("p", "k").withPriority("urgent"), 3))
                    .isEqualTo(3);
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("WARN"))
                    .singleElement()
                    .asString()
                    .contains(warning);
        }
    }
}
