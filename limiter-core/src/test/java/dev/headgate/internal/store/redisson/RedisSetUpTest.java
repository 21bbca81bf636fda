package dev.headgate.internal.store.redisson;

import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.eventually;
import static dev.headgate.internal.store.redisson.Limiters.redissonFile;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.internal.store.RemoteFailure;
import dev.headgate.internal.store.redis.ScriptRunner;
import dev.headgate.testing.Docs;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.LongCodec;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.DelayStrategy;
import org.redisson.config.Protocol;

@Tag("slow")
class RedisSetUpTest {
    private final RedisServer redis = RedisServer.start();

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        redis.close();
    }

    /** The manual's command, which makes the user "headgate" with the password "PASSWORD". */
    static void addDocumentedUser(RedisServer server, String... more) {
        String command = Docs.blocks("docs/redis.md", "text").stream()
                .filter(block -> block.startsWith("ACL SETUSER"))
                .findFirst()
                .orElseThrow();
        assertThat(server.cli(Stream.concat(Stream.of(command.split("\\s+", 0)), Stream.of(more))
                        .toArray(String[]::new)))
                .isEqualTo("OK");
    }

    private String url(String credentials) {
        return redis.url().replace("//", "//" + credentials + "@");
    }

    private static void assertTurnedDown(LimiterBuilder builder, String cause) {
        assertThatIllegalStateException()
                .isThrownBy(builder::build)
                .withMessageContaining(cause)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @Test
    void aRedisThatCanEvictCountersIsWarnedOf() {
        addDocumentedUser(redis);
        redis.cli("config", "set", "maxmemory-policy", "volatile-lru");
        try (LogCapture log = new LogCapture()) {
            startAndStop();
            redis.cli("config", "set", "maxmemory", "100mb");
            startAndStop();
            redis.cli("acl", "setuser", "headgate", "-info");
            startAndStop();
            redis.cli("acl", "setuser", "headgate", "+info");
            redis.cli("config", "set", "maxmemory-policy", "noeviction");
            startAndStop();

            assertThat(log.lines())
                    .filteredOn(line -> line.contains("maxmemory-policy"))
                    .singleElement()
                    .asString()
                    .contains("volatile-lru", "Set maxmemory-policy noeviction");
        }
    }

    private void startAndStop() {
        try (Limiter limiter =
                Limiters.builder().redisUrl(url("headgate:PASSWORD")).build()) {
            assertThat(take(connected(limiter), "a")).endsWith(" left");
        }
    }

    @Test
    void aUrlGivesAnEncodedPasswordAndADatabase() {
        redis.cli("acl", "setuser", "app", "on", ">p@ss:w/rd+%", "~*", "+@all");
        try (Limiter limiter = Limiters.builder()
                .redisUrl(url("app:p%40ss:w%2Frd+%25") + "/3")
                .redisPrefix("mine")
                .build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
            assertThat(redis.cli("-n", "3", "randomkey")).startsWith("mine:1:{");
            assertThat(redis.cli("client", "list")).containsOnlyOnce("user=app");
        }
    }

    /** Redisson 3 takes half of the odd milliseconds for its timer's tick, and cannot start with a tick of 0. */
    @Test
    void noRandomDelayCanKeepTheClientFromStarting() {
        DelayStrategy delay =
                ClientConfigs.forUrl(redis.url()).useSingleServer().getRetryDelay();
        assertThat(Stream.generate(() -> delay.calcDelay(0).toMillis() % 100).limit(100))
                .containsOnly(0L);
    }

    @Test
    void theDocumentedAclIsEnough() {
        addDocumentedUser(redis);
        try (Limiter limiter = connected(
                Limiters.builder().redisUrl(url("headgate:PASSWORD") + "/1").build())) {
            assertThat(take(limiter, "a")).isEqualTo("9 left");
            redis.cli("script", "flush");
            assertThat(take(limiter, "a")).isEqualTo("8 left");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-evalsha", "-time", "-set", "-get", "-ping", "resetkeys"})
    void anAclThatIsTooNarrowStopsStartUp(String rule) {
        addDocumentedUser(redis, rule);
        assertTurnedDown(Limiters.builder().redisUrl(url("headgate:PASSWORD")), "ACL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TIME", "EVALSHA", "SCRIPT", "GET", "SET"})
    void aRenamedCommandStopsStartUp(String command) {
        try (RedisServer renamed = RedisServer.start("--rename-command", command, "other")) {
            LimiterBuilder builder = Limiters.builder().redisUrl(renamed.url());
            assertThatIllegalStateException()
                    .isThrownBy(builder::build)
                    .withMessageContainingAll("does not know the command " + command, "rename-command");
        }
    }

    @Test
    void aClientThatSendsPlainEvalNeedsThatAndNoEvalsha() throws IOException {
        String file = "useScriptCache: false\nsingleServerConfig: { address: '%s' }";
        redis.cli("acl", "setuser", "default", "-evalsha", "-script");
        LimiterBuilder builder = Limiters.builder().redisConfig(redissonFile(folder, file.formatted(redis.url())));
        try (Limiter limiter = builder.build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
        }
        redis.cli("acl", "setuser", "default", "-eval");
        assertTurnedDown(builder, "ACL SETUSER");
    }

    @ParameterizedTest
    @ValueSource(strings = {"time", "evalsha", "script"})
    void aCommandThatIsForbiddenLaterIsReportedWithItsCure(String command) {
        try (LogCapture log = new LogCapture();
                Limiter limiter =
                        connected(Limiters.builder().redisUrl(redis.url()).build())) {
            redis.cli("script", "flush");
            redis.cli("acl", "setuser", "default", "-" + command);
            assertThat(take(limiter, "a")).isEqualTo("outage");
            assertThat(log.lines()).anyMatch(line -> line.matches("(?i)ERROR .*" + command + ".*ACL SETUSER.*"));

            redis.cli("acl", "setuser", "default", "+@all");
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TIME", "EVALSHA"})
    void aCommandThatIsRenamedLaterIsReportedWithItsCure(String command) {
        try (LogCapture log = new LogCapture();
                Limiter limiter = connected(Limiters.builder()
                        .redisUrl(redis.url())
                        .redisTimeout(Duration.ofMillis(500))
                        .build())) {
            redis.kill();
            try (RedisServer renamed = RedisServer.start(redis.port(), "--rename-command", command, "other")) {
                eventually(() -> take(limiter, "a").equals("outage")
                        && log.lines().stream()
                                .anyMatch(line -> line.matches("ERROR .*" + command + ".*rename-command.*")));
                assertThat(renamed.cli("dbsize")).isEqualTo("0");
            }
        }
    }

    private LimiterBuilder sentinelFile(RedisServer server, String masterName, String more) throws IOException {
        String text = "sentinelServersConfig: { masterName: %s, sentinelAddresses: ['%s'] %s }";
        return Limiters.builder().redisConfig(redissonFile(folder, text.formatted(masterName, server.url(), more)));
    }

    @Test
    void aFileForAnotherKindOfServerStopsStartUp() throws IOException {
        Path cluster = redissonFile(folder, "clusterServersConfig: { nodeAddresses: ['" + redis.url() + "'] }");
        assertTurnedDown(Limiters.builder().redisConfig(cluster), "not a Cluster; give a URL");
        assertTurnedDown(sentinelFile(redis, "limits", ""), "list Sentinels under sentinelAddresses");
        assertTurnedDown(sentinelFile(redis, "limits", ", checkSentinelsList: false"), "list Sentinels");
    }

    @Test
    void aWrongMasterNameOrASentinelBehindAUrlStopsStartUp() throws IOException {
        try (RedisServer sentinel = RedisServer.start("--sentinel")) {
            sentinel.cli("sentinel", "monitor", "limits", "127.0.0.1", Integer.toString(redis.port()), "1");
            assertTurnedDown(sentinelFile(sentinel, "limtis", ""), "masterName");
            assertTurnedDown(Limiters.builder().redisUrl(sentinel.url()), "sentinelServersConfig");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "clusterServersConfig: { nodeAddresses: ['%s'] }",
                "sentinelServersConfig: { masterName: limits, sentinelAddresses: ['%s'] }"
            })
    void aClusterOrSentinelThatIsMerelyDownIsAnOutage(String file) throws IOException {
        redis.kill();
        ScriptRunner runner = RedissonRunner.forFile(redissonFile(folder, file.formatted(redis.url())));
        try (runner) {
            assertThat(runner.shard("{a}")).isEmpty();
            assertThat(runner.run("return ''", List.of("{a}"), new byte[0])
                            .handle((reply, thrown) -> RemoteFailure.of(thrown).kind())
                            .join())
                    .isEqualTo(RemoteFailure.Kind.UNAVAILABLE);
        }
    }

    @Test
    void startUpLeavesNoCounterAndNoLog() {
        try (LogCapture log = new LogCapture();
                Limiter limiter = Limiters.builder().redisUrl(redis.url()).build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
            assertThat(redis.cli("keys", "*}[^:]*").lines()).hasSize(2);
            assertThat(log.lines()).isEmpty();
        }
    }

    @Test
    void aWrongMissingOrUnwantedPasswordStopsStartUp() {
        assertTurnedDown(Limiters.builder().redisUrl(url(":hunter2")), "has none set");
        assertTurnedDown(Limiters.builder().redisUrl(redis.url() + "/99"), "DB index");
        redis.cli("config", "set", "requirepass", "right");
        assertTurnedDown(Limiters.builder().redisUrl(url(":hunter2")), "user name or password");
        assertTurnedDown(Limiters.builder().redisUrl(redis.url()), "wants a password");
        try (Limiter limiter = Limiters.builder().redisUrl(url(":right")).build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
        }
    }

    @Test
    @Tag("redisson4")
    void aPasswordThatIsChangedLaterIsReportedAsSuch() {
        addDocumentedUser(redis);
        try (LogCapture log = new LogCapture();
                Limiter limiter = connected(Limiters.builder()
                        .redisUrl(url("headgate:PASSWORD"))
                        .redisTimeout(Duration.ofMillis(500))
                        .build())) {
            redis.cli("acl", "setuser", "headgate", "resetpass", ">other");
            redis.cli("client", "kill", "user", "headgate");
            eventually(() -> take(limiter, "a").equals("outage")
                    && log.lines().stream().anyMatch(line -> line.matches("ERROR .*name or password.*")));

            redis.cli("acl", "setuser", "headgate", ">PASSWORD");
            assertThat(take(connected(limiter), "b")).isEqualTo("9 left");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password: hunter2\nsingleServerConfig: [",
                "password: hunter2: x\nsingleServerConfig: {}",
                "password: *hunter2",
                "password: !hunter2 x",
                "password: hunter2\nsingleServerConfig: { adress: 'redis://127.0.0.1:1' }",
                "singleServerConfig: { address: 'http://:hunter2@127.0.0.1:1' }",
                "singleServerConfig: {}",
                "clusterServersConfig: { nodeAddresses: [] }",
                "password: hunter2",
                ""
            })
    void aMalformedRedissonFileIsNamedWithoutItsSecrets(String text) throws IOException {
        Path file = redissonFile(folder, text);
        assertThatIllegalArgumentException()
                .isThrownBy(Limiters.builder().redisConfig(file)::build)
                .withMessageContaining(file.toString())
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @Test
    void aRedissonFileMayHaveAByteOrderMarkAndMustExist() throws IOException {
        Path file = redissonFile(folder, "\ufeffsingleServerConfig:\r\n  address: " + redis.url() + "\r\n");
        try (Limiter limiter = Limiters.builder().redisConfig(file).build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(Limiters.builder().redisConfig(folder.resolve("absent.yaml"))::build)
                .withMessageContaining("absent.yaml");
    }

    @Test
    void anApplicationsClientIsUsedWhateverItsSettingsAndIsLeftOpen() throws Exception {
        try (FaultyProxy proxy = new FaultyProxy(redis.port())) {
            Config config = new Config()
                    .setCodec(LongCodec.INSTANCE)
                    .setProtocol(Protocol.RESP3)
                    .setUseScriptCache(false);
            config.setLazyInitialization(true).setNettyThreads(2);
            config.useSingleServer()
                    .setAddress(proxy.url())
                    .setConnectionMinimumIdleSize(2)
                    .setTimeout(200)
                    .setRetryAttempts(10)
                    .setRetryDelay(new ConstantDelay(Duration.ofMillis(50)));
            RedissonClient client = Redisson.create(config);
            try {
                try (Limiter limiter =
                        connected(Limiters.builder().redisson(client).build())) {
                    proxy.holdReplies();
                    CompletableFuture<String> slow = CompletableFuture.supplyAsync(() -> take(limiter, "a"));
                    Thread.sleep(1_000);
                    proxy.releaseReplies();

                    assertThat(slow.get()).isEqualTo("9 left");
                    assertThat(take(limiter, "a")).isEqualTo("8 left");
                }
                assertThat(client.getAtomicLong("theirs").incrementAndGet()).isEqualTo(1);
            } finally {
                client.shutdown();
            }
        }
    }

    @Test
    void threadsAreFewAndDaemonsAndGoWithClose() {
        Set<Thread> before = new HashSet<>(Thread.getAllStackTraces().keySet());
        try (Limiter limiter = Limiters.builder().redisUrl(redis.url()).build()) {
            assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
            assertThat(startedSince(before)).isNotEmpty().hasSizeLessThan(10).allMatch(Thread::isDaemon);
        }
        // Netty announces the end of its event loops on a thread that all its users share, which ends a second later.
        assertThat(startedSince(before)).allMatch(thread -> thread.getName().startsWith("globalEventExecutor"));
        eventually(() -> startedSince(before).isEmpty());
        assertThat(redis.cli("client", "list").lines()).hasSize(1);
    }

    private static List<Thread> startedSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread)
                        && !thread.getName().matches("awaitility.*|process reaper.*|ForkJoin.*"))
                .toList();
    }

    @Test
    void withoutRedissonLocalLimitsWorkAndRedisNamesTheDependency() throws Exception {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, 0))
                .filter(entry -> !Path.of(entry).getFileName().toString().matches("(redisson|lettuce|netty)-.*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        assertThat(runToItsEnd(classPath)).contains("local: true", "add the dependency org.redisson:redisson");
    }

    @Test
    void aProgramThatNeverClosesItsLimiterEnds() throws Exception {
        assertThat(runToItsEnd(System.getProperty("java.class.path"))).contains("shared: true");
    }

    private String runToItsEnd(String classPath) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath, Program.class.getName(), redis.url()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            eventually(() -> !process.isAlive());
            return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } finally {
            process.destroyForcibly();
        }
    }

    static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            System.out.println("local: "
                    + Limiters.builder().build().tryAcquire("ten", "a").granted());
            Limiter shared = connected(Limiters.builder().redisUrl(arguments[0]).build());
            System.out.println("shared: " + shared.tryAcquire("ten", "a").granted());
        }
    }
}
