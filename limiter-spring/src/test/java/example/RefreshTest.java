package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.internal.observe.Console;
import dev.headgate.spring.LimiterCustomizer;
import dev.headgate.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** With Spring Cloud's own refresher, which reads the application's files again. */
class RefreshTest {
    @EnableAutoConfiguration
    static class Refreshed {
        @Bean
        LimiterCustomizer own() {
            return builder -> builder.overrides("code", Map.of("policies", Map.of("own", Map.of("limit", "7/day"))));
        }
    }

    @Test
    void changedPropertiesReplaceTheRulesWithTheChecksOfAReload(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("application.properties"),
                "headgate.policies.api.limit=2/month\nheadgate.policies.old.limit=1/s");
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Refreshed.class)
                        .web(WebApplicationType.NONE)
                        .run("--spring.config.location=" + file.toUri());
                LogCapture log = new LogCapture()) {
            Limiter limiter = context.getBean(Limiter.class);
            ContextRefresher refresher = context.getBean(ContextRefresher.class);
            limiter.tryAcquire("api", "ann");

            Files.writeString(file, "headgate.policies.api.limit=5/month\nheadgate.admin.role=operator");
            refresher.refresh();
            assertThat(limiter.usage("api", "ann").get(0).remaining()).isEqualTo(4);
            assertThat(limiter.policies()).map(Policy::name).containsExactly("from-the-class-path", "api", "own");
            assertThat(log.lines())
                    .anyMatch(line -> line.contains("headgate.admin.role takes effect at the next start"));

            for (String wrong : List.of(
                    "headgate.policies.api.limit=9/minuet",
                    "headgate.policies.api.limit=9/s\nheadgate.policies.api.limit.burst=2")) {
                Files.writeString(file, wrong);
                refresher.refresh();
                assertThat(limiter.usage("api", "ann").get(0).remaining()).isEqualTo(4);
                assertThat(Console.of(limiter).reloadError())
                        .containsAnyOf("did you mean \"minute\"", "both a value and keys");
            }
            assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("ERROR The rules were not refreshed"))
                    .hasSize(2);

            Files.writeString(file, "headgate.policies.api.limit=5/month");
            refresher.refresh();
            assertThat(Console.of(limiter).reloadError()).isNull();

            Files.writeString(file, "other=1");
            refresher.refresh();
            assertThat(limiter.policies()).map(Policy::name).containsExactly("from-the-class-path", "own");
            assertThat(Console.of(limiter).rulesOrigin())
                    .contains("headgate.yaml")
                    .doesNotContain("application.properties");
        }
    }
}
