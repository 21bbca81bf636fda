package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Limiter;
import dev.headgate.Retry;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class RetryPropertiesTest {
    private static ConfigurableApplicationContext start(String repeat) {
        return Contexts.start(context -> PropertiesTest.addFlags(
                context, "--headgate.policies.llm.limit=1/s", "--headgate.policies.llm.retry.repeat=" + repeat));
    }

    @Test
    void aPropertySaysWhichCallsAreRepeated() {
        try (var context = start("idempotent")) {
            assertThat(context.getBean(Limiter.class).policy("llm").retry().repeat())
                    .isEqualTo(Retry.Repeat.IDEMPOTENT);
        }
    }

    @Test
    void aMisspeltChoiceStopsStartUp() {
        assertThatThrownBy(() -> start("idempotnet").close()).hasStackTraceContaining("did you mean \"idempotent\"");
    }
}
