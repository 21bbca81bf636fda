package example;

import static dev.headgate.testing.Docs.captures;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Policy;
import dev.headgate.testing.Docs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.FileSystemResource;

class PropertiesTest {
    @TempDir
    Path folder;

    static void addFlags(ConfigurableApplicationContext context, String... flags) {
        context.getEnvironment().getPropertySources().addFirst(flags(flags));
    }

    private static PropertySource<?> flags(String... flags) {
        return new SimpleCommandLinePropertySource(flags);
    }

    private PropertySource<?> yaml(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("application.yaml"), text);
        return new YamlPropertySourceLoader()
                .load("a long name", new FileSystemResource(file))
                .get(0);
    }

    /** The strongest source comes last. */
    private static ConfigurableApplicationContext start(PropertySource<?>... sources) {
        return Contexts.start(
                context -> List.of(sources).forEach(context.getEnvironment().getPropertySources()::addFirst));
    }

    @Test
    void applicationYamlSaysWhatTheRulesFileCan() throws IOException {
        try (var context = start(yaml("""
                daily: 10,000/day
                headgate:
                  http: { trustedProxies: [10.0.0.0/8, 192.168.0.0/16], headers: [] }
                  redis.url: ${NO_SUCH_URL:}
                  policies:
                    chat:
                      match: ["POST /chat/{id}", GET /chat]
                      key: principal
                      limits: { rate: 1/s, daily: { allow: "${daily}", warn-at: 80% } }
                      refund-on: [500, 503]
                      queue: "{}"
                      plans: { pro: { rate: 9/s }, free: }
                      customers: { 42: pro, "[ann@example.com]": pro }
                """))) {
            Limiter limiter = context.getBean(Limiter.class);
            assertThat(limiter.policies()).extracting(Policy::name).containsExactly("from-the-class-path", "chat");
            assertThat(limiter.http().trustedProxies()).hasSize(2);
            assertThat(limiter.http().headers()).isEmpty();
            Policy chat = limiter.policy("chat");
            assertThat(chat.match()).containsExactly("POST /chat/{id}", "GET /chat");
            assertThat(chat.limits())
                    .containsEntry("daily", Limit.parse("10k/day").withWarnAt(80));
            assertThat(chat.queue()).isPresent();
            assertThat(List.of("42", "ann@example.com", "bob"))
                    .map(key -> limiter.usage("chat", key).get(0).remaining())
                    .containsExactly(9L, 9L, 1L);
        }
    }

    @Test
    void strongerSourcesOverrideKeysAndReplaceLists() throws IOException {
        try (var context = start(
                yaml("headgate.policies.my-api: { match: [/a, /b], limit: 1/s, key: ip }"),
                new SystemEnvironmentPropertySource(
                        "variables",
                        Map.of(
                                "HEADGATE_POLICIES_MYAPI_LIMIT", "2/s",
                                "HEADGATE_POLICIES_FROMTHECLASSPATH_LIMIT", "8/min",
                                "HEADGATE_HTTP_TRUSTEDPROXIES_0_", "10.0.0.0/8",
                                "HEADGATE_HOME", "/opt/headgate",
                                "HEADGATE_REDIS_PORT_6379_TCP", "tcp://10.0.0.1:6379")),
                flags("--headgate.policies.my-api.match[0]=/c"))) {
            Limiter limiter = context.getBean(Limiter.class);
            assertThat(limiter.policy("my-api").match()).containsExactly("/c");
            assertThat(limiter.policy("my-api").limits()).containsValue(Limit.parse("2/s"));
            assertThat(limiter.policy("from-the-class-path").limits()).containsValue(Limit.parse("8/min"));
            assertThat(limiter.http().trustedProxies()).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policies.api.limit: 5/minuet         | application.yaml: policies.api.limit: unknown window "minuet"
            polices.api.limit: 5/min             | did you mean "policies"?
            redis.timeout: 100                   | application.yaml: redis.timeout:
            redis.url: ${NO_SUCH_URL}            | NO_SUCH_URL
            config: classpath:missing.yaml       | classpath:missing.yaml, which does not exist
            config: missing.yaml                 | missing.yaml: there is no such file
            zone: { a: b }                       | expected one value but found keys
            policies.a: { limit: 1/s, limit.burst: 2 } | both a value and keys
            a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a: b | more than 16 parts
            """)
    void aFaultStopsStartUp(String setting, String message) {
        assertThatThrownBy(() -> start(yaml("headgate:\n  " + setting))).hasMessageContaining(message);
    }

    @Test
    void aFileOnDiskIsReloadedBeneathTheProperties() throws IOException {
        Path rules = Files.writeString(folder.resolve("rules.yaml"), "policies: { api: { limit: 1/s } }");
        try (var context = start(flags("--headgate.config=file:" + rules, "--headgate.policies.api.key=global"))) {
            Limiter limiter = context.getBean(Limiter.class);
            Files.writeString(rules, "policies: { api: { limit: 22/s } }");
            await().until(() -> limiter.policy("api").limits().containsValue(Limit.parse("22/s")));
            assertThat(limiter.policy("api").key()).isEqualTo("global");
        }
    }

    @Test
    void itCanBeSwitchedOff() {
        try (var context = start(flags("--headgate.enabled=false"))) {
            assertThat(context.getBeanDefinitionNames()).noneMatch(name -> name.contains("headgate"));
        }
    }

    @Test
    void theManualsExampleLoads() throws IOException {
        String example = Docs.blocks("docs/spring.md", "yaml").stream()
                .filter(block -> block.startsWith("# application.yaml"))
                .findFirst()
                .orElseThrow();
        try (var context = start(yaml(example))) {
            assertThat(context.getBean(Limiter.class).policy("api").match()).containsExactly("/api/**");
        }
    }

    @Test
    void theMetadataHasTheSettingsOfBothManualsAndNoOthers() throws IOException {
        String rules = Files.readString(Docs.projectRoot().resolve("docs/rules-file.md"));
        String settings = rules.substring(rules.indexOf("## Settings"), rules.indexOf("## Policies"));
        String starter = Files.readString(Docs.projectRoot().resolve("docs/spring.md"));
        String metadata = Files.readString(Docs.projectRoot()
                .resolve("limiter-spring/src/main/resources/META-INF/spring-configuration-metadata.json"));
        assertThat(captures("\"name\": \"headgate\\.([^\"]+)\", \"type\"", metadata))
                .containsExactlyInAnyOrderElementsOf(captures(
                        "(?m)(?:^\\| |`, )`(?:headgate\\.)?([a-z0-9.-]+)(?=`(?: \\||, `http))",
                        settings + String.join("\n", captures("(?m)^(\\| `headgate\\.[^|]*\\|)", starter))));
    }

    @Test
    void anIdeFindsEveryKeyOfAPolicyInTheTypeThatTheMetadataNames() throws Exception {
        String metadata = Files.readString(Docs.projectRoot()
                .resolve("limiter-spring/src/main/resources/META-INF/spring-configuration-metadata.json"));
        String rules = Files.readString(Docs.projectRoot().resolve("docs/rules-file.md"));
        String table =
                rules.substring(rules.indexOf("| `match` |"), rules.indexOf("\n\n", rules.indexOf("| `match` |")));
        assertThat(keysOf(Class.forName(
                        captures("Map<java.lang.String,([\\w.]+)>", metadata).get(0))))
                .containsExactlyInAnyOrderElementsOf(
                        captures("`([a-z.-]+)`", String.join(" ", captures("(?m)^\\|([^|]*)\\|", table))));
    }

    private static Stream<String> keysOf(Class<?> type) {
        return Stream.of(type.getRecordComponents()).flatMap(component -> {
            String key = component.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
            return component.getType().isRecord()
                    ? keysOf(component.getType()).map(inner -> key + "." + inner)
                    : Stream.of(key);
        });
    }
}
