package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.awaitility.Awaitility.await;

import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.Permit;
import dev.headgate.internal.observe.Console;
import dev.headgate.spring.internal.redis.SpringRedisAutoConfiguration;
import dev.headgate.testing.LogCapture;
import dev.headgate.testing.RedisServer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.api.RedissonClient;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** Boot's own Redis set-up, on the Lettuce and Netty that this version of Boot brings. */
class SpringRedisTest {
    private static final String USE = "headgate.use-spring-redis=true";
    private static final String BOOT_3 = "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration";
    private static final String BOOT_4 = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration";

    private final List<RedisServer> servers = new ArrayList<>();
    private final LogCapture log = new LogCapture();

    /** Nothing listens there. */
    private final int freePort = RedisServer.freePort();

    @AfterEach
    void stop() {
        log.close();
        servers.forEach(RedisServer::close);
    }

    private RedisServer redis(String... options) {
        RedisServer server = RedisServer.start(options);
        servers.add(server);
        return server;
    }

    private AnnotationConfigApplicationContext start(String... properties) {
        return start(context -> {}, properties);
    }

    /** A property that does not start with "headgate" or "spring" is under {@code spring.data.redis}. */
    private AnnotationConfigApplicationContext start(
            Consumer<AnnotationConfigApplicationContext> beans, String... properties) {
        Map<String, Object> all = new HashMap<>(Map.of(
                "spring.data.redis.host", "127.0.0.1",
                "spring.data.redis.port", freePort,
                "headgate.redis.timeout", "20s",
                "headgate.policies.budget.limit", "1000 tokens/year",
                "headgate.policies.budget.on-outage", "deny"));
        for (String property : properties) {
            String[] parts = property.split("=", 2);
            all.put((property.matches("(headgate|spring)\\..*") ? "" : "spring.data.redis.") + parts[0], parts[1]);
        }
        Class<?> boot = ClassUtils.resolveClassName(ClassUtils.isPresent(BOOT_3, null) ? BOOT_3 : BOOT_4, null);
        return Contexts.start(context -> {
            context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", all));
            beans.accept(context);
            context.register(Configurations.getClasses(
                    AutoConfigurations.of(SslAutoConfiguration.class, boot, SpringRedisAutoConfiguration.class)));
        });
    }

    private static Permit take(AnnotationConfigApplicationContext context) {
        return context.getBean(Limiter.class).tryAcquire("budget", "a", Cost.of("tokens", 100));
    }

    private static void assertCountsInRedis(AnnotationConfigApplicationContext started) {
        try (AnnotationConfigApplicationContext context = started) {
            await().pollDelay(Duration.ZERO).until(() -> {
                try (Permit permit = take(context)) {
                    return permit.granted();
                }
            });
            assertThat(Console.of(context.getBean(Limiter.class)).storage().shared())
                    .isTrue();
        }
    }

    private static String address(RedisServer server) {
        return "127.0.0.1:" + server.port();
    }

    @Test
    void theDatabaseAndUserAreUsedAndASettlementAfterTheFactoryHasStoppedArrives() {
        RedisServer redis = redis();
        redis.cli("acl", "setuser", "app", "on", ">hunter2", "~*", "+@all");
        String[] properties = {USE, "port=" + redis.port(), "database=3", "username=app", "password=hunter2"};
        try (AnnotationConfigApplicationContext other = start(properties)) {
            try (AnnotationConfigApplicationContext context = start(properties)) {
                Permit permit = take(context);
                assertThat(redis.cli("client", "list")).contains("user=app");
                context.getBean(LettuceConnectionFactory.class).stop();
                permit.settle(Cost.of("tokens", 700));
                permit.close();
            }

            assertThat(other.getBean(Limiter.class).usage("budget", "a").get(0).used())
                    .isEqualTo(700);
        }
        assertThat(redis.cli("info", "keyspace")).contains("db3").doesNotContain("db0");
        assertThat(log.startUps())
                .allMatch(line -> line.contains("counts in the Redis at " + address(redis) + " (database 3, Lettuce)"))
                .hasSize(2);
    }

    @Test
    void aWrongPasswordStopsStartUp() {
        RedisServer redis = redis("--requirepass", "other");
        assertThatException()
                .isThrownBy(() -> start(USE, "url=redis://:hunter2@" + address(redis)))
                .withStackTraceContaining("name or password")
                .withMessageNotContaining("hunter2");
    }

    @Test
    void sentinelsWithAPasswordOfTheirOwn() {
        RedisServer master = redis("--requirepass", "data");
        RedisServer sentinel = redis("--sentinel");
        sentinel.cli("sentinel", "monitor", "limits", "127.0.0.1", Integer.toString(master.port()), "1");
        sentinel.cli("acl", "setuser", "default", "resetpass", ">watch");

        assertCountsInRedis(start(
                USE,
                "password=data",
                "sentinel.master=limits",
                "sentinel.password=watch",
                "sentinel.nodes=" + address(sentinel)));
    }

    @Test
    void aCluster() {
        RedisServer node = redis("--cluster-enabled", "yes");
        node.cli(Stream.concat(
                        Stream.of("cluster", "addslots"),
                        IntStream.range(0, 16_384).mapToObj(Integer::toString))
                .toArray(String[]::new));

        assertCountsInRedis(start(USE, "cluster.nodes=127.0.0.1:" + freePort + "," + address(node)));
    }

    @Test
    void aMasterThatIsListedAfterItsReplica() {
        RedisServer master = redis("--requirepass", "data");
        RedisServer replica = redis("--requirepass", "data", "--replicaof", "127.0.0.1", Integer.toString(freePort));
        RedisStaticMasterReplicaConfiguration listed =
                new RedisStaticMasterReplicaConfiguration("127.0.0.1", replica.port()).node("127.0.0.1", master.port());
        listed.setPassword("data");

        assertCountsInRedis(start(
                context -> context.registerBean(
                        LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(listed)),
                USE));
    }

    @Test
    void anSslBundleWithAClientCertificate(@TempDir Path folder) throws Exception {
        String command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
                + " -subj /CN=redis -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
        Process openssl = new ProcessBuilder(command.split(" ", 0))
                .directory(folder.toFile())
                .start();
        assertThat(openssl.waitFor()).isZero();
        String certificate = folder.resolve("cert.pem").toString();
        String key = folder.resolve("key.pem").toString();
        redis(
                "--tls-port", Integer.toString(freePort),
                "--tls-cert-file", certificate,
                "--tls-key-file", key,
                "--tls-ca-cert-file", certificate);

        assertCountsInRedis(start(
                USE,
                "ssl.bundle=redis",
                "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + certificate,
                "spring.ssl.bundle.pem.redis.keystore.certificate=file:" + certificate,
                "spring.ssl.bundle.pem.redis.keystore.private-key=file:" + key));
    }

    @Test
    void aServiceConnectionWinsOverTheProperties() throws Exception {
        RedisServer redis = redis();
        Class<?> details = Class.forName((ClassUtils.isPresent(BOOT_3, null) ? BOOT_3 : BOOT_4)
                .replace("AutoConfiguration", "ConnectionDetails"));
        Object standalone = Class.forName(details.getName() + "$Standalone")
                .getMethod("of", String.class, int.class)
                .invoke(null, "127.0.0.1", redis.port());
        Object connection = stub(details, "getStandalone", standalone);

        assertCountsInRedis(start(context -> context.getBeanFactory().registerSingleton("details", connection), USE));
    }

    /** Has the interface's default methods, and one answer. */
    private static <T> T stub(Class<T> type, String name, Object answer) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals(name)) {
                        return answer;
                    }
                    return method.isDefault()
                            ? InvocationHandler.invokeDefault(proxy, method, arguments)
                            : method.invoke(answer, arguments);
                }));
    }

    @Test
    void itWinsOverARedissonBeanAndOverAUrlWhichIsNamed() {
        String nowhere = "redis://127.0.0.1:" + freePort;
        RedissonClient redisson = stub(RedissonClient.class, "toString", "never called");

        assertCountsInRedis(start(
                context -> context.getBeanFactory().registerSingleton("redisson", redisson),
                USE,
                "port=" + redis().port(),
                "headgate.redis.url=" + nowhere));

        assertThat(log.lines()).anyMatch(line -> line.startsWith("WARN redis.url does nothing"));
    }

    @Test
    void anotherClientStopsStartUpWithTheCure() {
        RedisConnectionFactory other = stub(RedisConnectionFactory.class, "toString", "not Lettuce");
        assertThatException()
                .isThrownBy(() -> start(context -> context.getBeanFactory().registerSingleton("other", other), USE))
                .withStackTraceContaining("spring.data.redis.client-type=lettuce");
    }

    @Test
    void aRedisThatGoesUnusedTurnsTheStartUpLineIntoAWarning() {
        start().close();

        assertThat(log.startUps()).isEmpty();
        assertThat(log.lines())
                .singleElement()
                .asString()
                .startsWith("WARN Headgate counts in memory, with ")
                .contains("headgate.yaml, test", USE);
    }

    @Test
    void theLineIsPlainIfMemoryWasChosenOrThereIsNoRedis() {
        start("headgate.use-spring-redis=false").close();
        Contexts.with(SpringRedisAutoConfiguration.class).close();

        assertThat(log.startUps()).hasSize(2).allMatch(line -> line.startsWith("INFO Headgate counts in memory"));
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void thePropertyIsNamedIfTheApplicationsOwnLimiterDoesNotReadIt() {
        start(
                        context -> context.registerBean(
                                Limiter.class, () -> Limiter.builder().build()),
                        USE)
                .close();

        assertThat(log.lines()).anyMatch(line -> line.startsWith("WARN " + USE + " does nothing"));
    }

    @Test
    void bootsOwnHealthCheckOfRedisIsWarnedOfUntilTheApplicationDecides() {
        String port = "port=" + redis().port();
        Consumer<AnnotationConfigApplicationContext> actuator =
                context -> context.registerBean("redisHealthContributor", Object.class);
        start(actuator, USE, port).close();
        start(
                        actuator.andThen(context -> TestPropertyValues.of("management.health.redis.enabled=true")
                                .applyTo(context)),
                        USE,
                        port)
                .close();
        assertThat(log.lines())
                .filteredOn(line -> line.contains("takes /actuator/health down"))
                .hasSize(1);
    }
}
