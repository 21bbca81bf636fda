package dev.headgate.internal.config;

import static dev.headgate.internal.api.Bridge.API;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tables, ~ ends a line of the file. */
class RulesFaultsTest {
    private RulesFiles files;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        files = new RulesFiles(folder);
    }

    private String fault(String lines) {
        return files.fault(lines.replace('~', '\n'));
    }

    @Test
    void aFaultSaysWhereWhatAndHowToMendIt() {
        assertThat(fault("# Sign-in~policies:~  login:~    match: POST /login~    limit: 10/minuet"))
                .isEqualTo(
                        "headgate.yaml:5: policies.login.limit: unknown window \"minuet\" in \"10/minuet\"; did you mean \"minute\"?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            polices: {}                                     | 1: polices           | did you mean "policies"?
            local:~  maxKeys: 5                             | 2: local.maxKeys     | did you mean "max-keys"?
            http:~  ipv6_prefix: 5                          | 2: http.ipv6_prefix  | did you mean "ipv6-prefix"?
            redis:~url: redis://cache                       | 2: url               | it belongs under redis
            zone: UTC~~zone: UTC                            | 3: zone              | given twice, here and on line 1
            policies:~  a: {limit: 1/s}~  a: {limit: 2/s}   | 3: policies.a        | given twice, here and on line 2
            policies:~  limit: 1/s                          | 2: policies.limit    | stands where a policy's name goes
            policies:~  - name: a                           | 1: policies          | but found a list
            policies:~  a b: {limit: 1/s}                   | 2: policies.a b      | cannot be the name of a policy
            policies:~  a:~    match: /a                    | 2: policies.a        | has no limit
            zone: Berlin                                    | 1: zone              | did you mean "Europe/Berlin"?
            zone: CST                                       | 1: zone              | write UTC, an offset
            zone: \u201cUTC\u201d                           | 1: zone              | curly quotes
            zone:                                           | 1: zone              | the value is missing
            zone: ${TZ}                                     | 1: zone              | TZ is set neither
            zone: ${TZ:UTC}                                 | 1: zone              | ${NAME:-default}
            zone: ${TZ                                      | 1: zone              | never closed
            redis:~  url: ${REDIS_URL}                      | 2: redis.url         | REDIS_URL is set neither
            redis:~  url: redis://a~  config: r.yaml        | 3: redis.config      | given twice
            redis:~  timeout: 100                           | 2: redis.timeout     | has no unit; write 100ms
            redis:~  nodes: 0                               | 2: redis.nodes       | from 1 to 1000
            redis:~  prefix: "{a}"                          | 2: redis.prefix      | cannot be a prefix
            local:~  max-keys: 1.000                        | 2: local.max-keys    | ambiguous
            http:~  headers: [ietf, x-ratelimt]             | 2: http.headers      | did you mean "x-ratelimit"?
            http:~  trusted-proxies:~  - ::1~  - proxy      | 4: http.trusted-proxies | proxy
            http:~  docs-url: javascript:x                  | 2: http.docs-url     | must start with https://
            alerts:~  format: slak                          | 2: alerts.format     | did you mean "slack"?
            alerts:~  webhook: https://h/${TOKEN}           | 2: alerts.webhook    | TOKEN is set neither
            alerts:~  webhook: https://h~  secret: ${S}     | 3: alerts.secret     | S is set neither
            """)
    void aBadSettingIsBlamedOnItsLine(String yaml, String where, String cause) {
        assertThat(fault(yaml)).startsWith("headgate.yaml:" + where + ": ").contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            limit: 5/1M                                     | limit                | ambiguous
            limit: 1.000/day                                | limit                | ambiguous
            limit: 1,5/s                                    | limit                | ambiguous
            limit: [1/s, 5/min]                             | limit                | name several under "limits"
            limit: { burst: 5 }                             | limit                | "allow" is missing
            limit: { allow: 1/s, algoritm: x }              | limit.algoritm       | did you mean "algorithm"?
            limit: { allow: 1/s, algorithm: tocken-bucket } | limit.algorithm      | did you mean "token-bucket"?
            limit: { allow: 1/s burst 2, burst: 3 }         | limit.burst          | given twice
            limit: { allow: 1/s, exact: maybe }             | limit.exact          | true or false
            limit: { allow: 1/s, warn-at: 0.8 }             | limit.warn-at        | ambiguous; write a percentage, such as "80%"
            limit: { allow: 1/s, warn-at: 75 }              | limit.warn-at        | ambiguous; write a percentage, such as "75%"
            limit: { allow: 1/s, warn-at: 101% }            | limit.warn-at        | 1% to 100%
            limit: { allow: 1/s, expires-after: 1s }        | limit.expires-after  | only the slots
            limit: { allow: 1 concurrent, burst: 2 }        | limit.burst          | has no algorithm, burst or unit
            limits: { allow: 1/s, burst: 5 }                | limits               | for a single one, write "limit"
            limits: { a: 1/s, a: 2/s }                      | limits.a             | given twice
            limits: { a: 1/s }, limit: 1/s                  | limits               | both "limit" and "limits"
            limit: 1/s, plans: { pro: { rate: 2/s } }       | plans.pro.rate       | the policy has a single limit
            limit: 1/s, plans: { pro: { limit: 2/s, limits: 3/s } } | plans.pro.limits | given twice
            """)
    void aBadLimitIsBlamedOnItsKey(String entries, String path, String cause) {
        assertThat(files.fault(RulesFiles.api(entries)))
                .startsWith("headgate.yaml:2: policies.api." + path + ": ")
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            kee: ip                                        ; kee                   ; did you mean "key"?
            burst: 5                                       ; burst                 ; it belongs in a limit's long form
            key: principle                                 ; key                   ; did you mean "principal"?
            key: tennant                                   ; key                   ; did you mean "tenant"?
            key: heder:x                                   ; key                   ; did you mean "header"?
            key: ip |                                      ; key                   ; a source is missing
            key: path:idd                                  ; key                   ; did you mean "id"?
            cost: -1                                       ; cost                  ; cannot be negative
            cost: 1.5                                      ; cost                  ; whole number
            cost: ip                                       ; cost                  ; cannot be ip
            cost: path:n                                   ; cost                  ; no route of the policy has the variable {n}
            cost: { usd: 1 }                               ; cost.usd              ; no limit of the policy "api" counts "usd"
            cost: { token: 1, tokens: 2 }                  ; cost.tokens           ; given twice
            plan: pro                                      ; plan                  ; neither a source nor a registered resolver
            plan: header:a + header:b                      ; plan                  ; cannot join
            plan: path:tier                                ; plan                  ; no route of the policy has the variable {tier}
            plans: { pro: { dialy: 5/day } }               ; plans.pro.dialy       ; did you mean "daily"?
            plans: { pro: { tokens: 5k/min } }             ; plans.pro.tokens      ; the limit that it overrides counts tokens
            plans: { pro: { daily: 2 concurrent } }        ; plans.pro.daily       ; counts concurrent calls
            plans: { pro: 5/day }                          ; plans.pro             ; expected one of "daily", "tokens"
            plans: { pro: {}, Pro: {} }                    ; plans.Pro             ; given twice
            plans: { pro plus: {} }                        ; plans.pro plus        ; cannot be the name of a plan
            plans: { pro: {} }~    customers: { a: por }   ; customers             ; did you mean "pro"?
            customers: { a: { daily: 5/day } }             ; customers.daily       ; expected one of
            customers: { a: { billing-day: 32 } }          ; customers.billing-day ; from 1 to 31
            billing-day: 0                                 ; billing-day           ; from 1 to 31
            refund-on: 5x                                  ; refund-on             ; is no status
            refund-on: 504-500                             ; refund-on             ; did you mean "500-504"?
            refund-on: 5xx~    count-only: 401             ; count-only            ; keep one
            count-only: []                                 ; count-only            ; nothing would count
            mode: shadw                                    ; mode                  ; did you mean "shadow"?
            on-outage: open                                ; on-outage             ; expected one of "allow", "deny", "local"
            queue:                                         ; queue                 ; write {} for the defaults
            queue: 200                                     ; queue                 ; such as "size: 100"
            queue: { max: 2s }                             ; queue.max             ; did you mean "max-wait"?
            queue:~      max-wait: 1s~      size: 0        ; queue.size            ; from 1 to 1000000
            queue:~      max-wait: 2 days                  ; queue.max-wait        ; to 24 hours
            slow-down: { after: 0.5 }                      ; slow-down.after       ; such as "50%"
            slow-down: { after: 100% }                     ; slow-down.after       ; 0% to 99%
            slow-down: { step: 2s, max: 1s }               ; slow-down             ; cannot be longer
            retry: 3                                       ; retry                 ; such as "attempts: 4"
            retry: { attempts: 0 }                         ; retry.attempts        ; from 1 to 100
            retry: { backoff: 2s, max-backoff: 1s }        ; retry                 ; cannot be longer
            """)
    void aBadPartOfAPolicyIsBlamedOnItsLine(String entry, String path, String cause) {
        String policy =
                "policies:~  api:~    match: /a/{id}~    limits: { daily: 9/day, tokens: 9 tokens/min }~    " + entry;

        assertThat(fault(policy))
                .startsWith("headgate.yaml:" + policy.split("~", -1).length + ": policies.api." + path + ": ")
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            redis:~\tnodes: 1                       | 2 | does not allow a tab
            zone: "UTC~http: {}                     | 1 | never closed
            http:~  exempt: [/a~zone: UTC           | 3 | goes on from line 2
            http:~  exempt: [/a/{id}]               | 2 | put a value that has braces in quotes
            redis: { url: ${REDIS_URL} }            | 1 | put a value that has braces in quotes
            redis:~  nodes: 1~   prefix: a          | 3 | indentation
            redis:~  nodes: 1~  prefix:a~zone: UTC  | 3 | a space after the colon
            http:~  exempt: *.css                   | 2 | in quotes
            x-a: &base {}~http: *bsae               | 2 | did you mean "*base"?
            zone: !env TZ                           | 1 | tags are not supported
            zone: UTC~---~zone: UTC                 | 3 | a second YAML document
            x-a: &a [*a]                            | 1 | inside what it refers to
            zone: UTC~x-a: a\007b                   | 2 | control character U+0007
            """)
    void textThatIsNotYamlIsExplained(String yaml, int line, String cause) {
        assertThat(fault(yaml)).startsWith("headgate.yaml:" + line + ": ").contains(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# to come", "---"})
    void anEmptyFileIsNotTakenForNoRules(String yaml) {
        assertThat(fault(yaml)).contains("the file is empty");
    }

    @Test
    void aPastedMarkdownFenceIsNamed() {
        assertThat(fault("```yaml~zone: UTC~```"))
                .startsWith("headgate.yaml:1: ")
                .contains("Markdown fence");
    }

    @Test
    void anotherEncodingIsNamed() {
        assertThat(files.fault("# caf\u00e9\nzone: UTC".getBytes(StandardCharsets.ISO_8859_1)))
                .contains("save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redis:~  url: redis://:s3cr3t/@cache",
                "redis:~  url: s3cr3t@cache:6379",
                "redis:~  url: \"redis://:s3cr3t@cache",
                "redis: redis://:s3cr3t@cache",
                "redis:~  url:redis://:s3cr3t@cache",
                "redis: { url: redis://:a,s3cr3t@cache }",
                "redis: { config: 'redis://:s3cr3t@cache' }",
                "redis: { prefix: 'redis://:s3cr3t@cache' }",
                "redis: { password: s3cr3t }",
                "redis:~  url: redis://:${s3cr3t@cache",
                "alerts: https://h/s3cr3t",
                "alerts: { webhook: h/s3cr3t }",
                "alerts: { webhook: 'https://h/ s3cr3t' }",
                "alerts: { webhook: 'https://u:s3cr3t@h/' }",
                "alerts: { webhook: 'https:///s3cr3t' }",
                "alerts: { format: 'https://h/s3cr3t' }",
                "alerts:~  secret: *s3cr3t",
                "alerts:~  secret: @s3cr3t",
                "alerts:~  secret: \"\\qs3cr3t\""
            })
    void noUrlOrPasswordIsShown(String yaml) {
        assertThat(fault(yaml)).doesNotContain("s3cr3t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ s3cr3t: gold }",
                "{ s3cr3t: pro, s3cr3t: pro }",
                "{ s3cr3t }",
                "[s3cr3t]",
                "s3cr3t",
                "{ s3cr3t: { limit: 1/minuet } }",
                "{ pro: s3cr3t }",
                "{ a: { s3cr3t: pro } }",
                "~    s3cr3t: pro"
            })
    void noCustomersKeyIsShown(String customers) {
        assertThat(fault("policies:~  api:~    limit: 1/s~    plans: { pro: 2/s }~    customers: " + customers))
                .doesNotContain("s3cr3t");
    }

    @Test
    void aMessageIsOneShortLine() {
        assertThat(fault("zone: \"a\\nb\\e" + "c".repeat(10_000) + "\""))
                .hasLineCount(1)
                .hasSizeLessThan(300)
                .doesNotContain("\033");
    }

    @Test
    void aFileCanBeAMebibyte() {
        String full = "policies: {}\nx-a: " + "a".repeat(YamlFile.MAX_BYTES - 18);

        assertThat(files.read(full).policies()).isEmpty();
        assertThat(fault(full + "a")).isEqualTo("headgate.yaml: the file is larger than 16 MiB");
    }

    @Test
    void aFileCanHoldManyCustomers() {
        String customers =
                IntStream.range(0, 20_000).mapToObj(i -> "c" + i + ": pro").collect(Collectors.joining(", "));

        assertThat(API.unwrap(files.policy("limit: 1/s, plans: { pro: 2/s }, customers: { " + customers + " }"))
                        .plans()
                        .customers())
                .hasSize(20_000);
    }

    @Test
    void nestingIsBounded() {
        assertThat(files.read("x-a: " + "[".repeat(31) + "]".repeat(31)).policies())
                .isEmpty();
        assertThat(fault("x-a: " + "[".repeat(32) + "]".repeat(32))).contains("nested more than 32");
        assertThat(fault("x-a: " + "[".repeat(500_000))).contains("nested more than 32");
        assertThat(fault("zone: " + "${A:-".repeat(1_000) + "}".repeat(1_000))).contains("nested more than 8");
    }

    @Test
    void aliasesAreBounded() {
        assertThat(files.read("x-a: &a []\nx-b: [" + "*a, ".repeat(10_000) + "]")
                        .policies())
                .isEmpty();
        assertThat(fault("x-a: &a []~x-b: [" + "*a, ".repeat(500_001) + "]")).contains("more than 500000 aliases");
        String doubling = IntStream.range(1, 30)
                .mapToObj(i -> "x-%d: &a%1$d [*a%d, *a%2$d]".formatted(i, i - 1))
                .collect(Collectors.joining("~"));
        assertThat(fault("x-0: &a0 [a]~" + doubling)).contains("larger than 32 MiB");
    }
}
