package example;

import static example.Contexts.granted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.Policy;
import dev.headgate.RateLimitExceededException;
import dev.headgate.RateLimited;
import dev.headgate.spring.LimiterCustomizer;
import dev.headgate.testing.RedisServer;
import java.io.File;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;

class BeansTest {
    interface Sender<T> {
        @RateLimited(limit = 2, window = "day", key = "arg:to")
        void send(T to);

        @RateLimited(limit = 2, window = "day")
        void replaced();

        @RateLimited(limit = 2, window = "day")
        void lifted();

        @RateLimited(limit = 4, window = "day")
        default void byDefault() {}

        void inherited();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimited(limit = 9, window = "day")
    @RateLimited(limit = 5, window = "week")
    @interface Expensive {}

    static class Base {
        @Expensive
        public void inherited() {}
    }

    static class Mail extends Base implements Sender<String> {
        @Override
        public void send(String address) {}

        @Override
        @RateLimited(limit = 3, window = "day")
        public void replaced() {}

        @Override
        @RateLimited.Exempt
        public void lifted() {}
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @SuppressWarnings("unchecked")
    void annotationsAreInheritedUnderBothKindsOfProxy(boolean subclass) {
        try (var context = Contexts.start(setUp -> {
            setUp.register(Mail.class);
            if (subclass) {
                AopConfigUtils.registerAutoProxyCreatorIfNecessary(setUp);
                AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(setUp);
            }
        })) {
            Sender<String> sender = context.getBean(Sender.class);
            assertThat(AopUtils.isCglibProxy(sender)).isEqualTo(subclass);
            assertThat(granted(() -> sender.send("a"))).isEqualTo(2);
            assertThat(granted(() -> sender.send("b"))).isEqualTo(2);
            assertThat(granted(sender::replaced)).isEqualTo(3);
            assertThat(granted(sender::lifted)).isEqualTo(20);
            assertThat(granted(sender::byDefault)).isEqualTo(4);
            assertThat(granted(sender::inherited)).isEqualTo(5);
        }
    }

    public interface Client {
        @RateLimited(limit = 2, window = "day")
        void call();
    }

    @Test
    void aGeneratedClientIsLimitedUnderItsInterfacesName() {
        Client generated = (Client) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Client.class},
                (proxy, method, arguments) -> method.getName().equals("call") ? null : method.invoke("", arguments));
        try (var context = Contexts.start(setUp -> setUp.registerBean(Client.class, () -> generated))) {
            Client client = context.getBean(Client.class);
            assertThat(granted(client::call)).isEqualTo(2);
            assertThatThrownBy(client::call).hasMessageContaining("Client.call-");
        }
    }

    @RateLimited(limit = 2, window = "day", key = "arg:id")
    public interface Repository {
        void find(int id);
    }

    /** Spring Data makes a repository in this way: an interface's proxy, over a target that does not implement it. */
    @Test
    void aBeanThatIsAlreadyAProxyIsLimitedAndCountedOnceUnderTwoNames() {
        ProxyFactory factory = new ProxyFactory(new Object());
        factory.addInterface(Repository.class);
        factory.addAdvice((MethodInterceptor) call -> null);
        try (var context = Contexts.start(setUp -> {
            setUp.registerBean("first", Repository.class, () -> (Repository) factory.getProxy());
            setUp.registerBean("second", Repository.class, () -> setUp.getBean("first", Repository.class));
        })) {
            assertThat(granted(() -> context.getBean("first", Repository.class).find(1)))
                    .isEqualTo(2);
            assertThat(granted(() -> context.getBean("second", Repository.class).find(2)))
                    .isEqualTo(2);
        }
    }

    @EnableCaching
    static class Cached {
        @Cacheable("answers")
        @RateLimited(limit = 2, window = "day")
        public String answer() {
            return "42";
        }
    }

    @Test
    void aCachedAnswerCounts() {
        try (var context = Contexts.with(Cached.class, ConcurrentMapCacheManager.class)) {
            assertThat(granted(context.getBean(Cached.class)::answer)).isEqualTo(2);
        }
    }

    @RateLimited(limit = 2, window = "day")
    static class Reports {
        public static void utility() {}

        public void daily() {}

        @RateLimited.Exempt
        public void viaThis() {
            daily();
        }

        @RateLimited(policy = "slots")
        public CompletableFuture<String> later(CompletableFuture<String> work) {
            return work;
        }

        @RateLimited(policy = "slots")
        public void fail() {
            throw new UnsupportedOperationException();
        }
    }

    static class Slots implements LimiterCustomizer {
        @Override
        public void customize(LimiterBuilder builder) {
            builder.policy(Policy.named("slots").limit("1 concurrent").build());
        }
    }

    @Test
    void eachContextCountsWithItsOwnLimiterAndMissesCallsThroughThis() {
        try (var first = Contexts.with(Reports.class, Slots.class);
                var second = Contexts.with(Reports.class, Slots.class)) {
            assertThat(granted(first.getBean(Reports.class)::viaThis)).isEqualTo(20);
            assertThat(granted(first.getBean(Reports.class)::daily)).isEqualTo(2);
            assertThat(granted(second.getBean(Reports.class)::daily)).isEqualTo(2);
            assertThat(Limiter.current()).isSameAs(second.getBean(Limiter.class));
        }
    }

    @Test
    void aSlotIsHeldUntilTheMethodThrowsOrItsFutureCompletes() {
        try (var context = Contexts.with(Reports.class, Slots.class)) {
            Reports reports = context.getBean(Reports.class);
            assertThatThrownBy(reports::fail).isInstanceOf(UnsupportedOperationException.class);
            CompletableFuture<String> work = new CompletableFuture<>();
            CompletableFuture<String> result = reports.later(work);
            assertThatThrownBy(reports::fail).isInstanceOf(RateLimitExceededException.class);
            work.complete("done");
            assertThat(result).isCompletedWithValue("done");
            assertThatThrownBy(reports::fail).isInstanceOf(UnsupportedOperationException.class);
        }
    }

    @Test
    void theApplicationsOwnLimiterIsUsed() {
        Limiter own = Limiter.builder()
                .policy(Policy.named("slots").limit("0/s").build())
                .build();
        try (var context = Contexts.start(setUp -> {
            setUp.register(Reports.class);
            setUp.registerBean(Limiter.class, () -> own);
        })) {
            assertThatThrownBy(context.getBean(Reports.class)::fail).isInstanceOf(RateLimitExceededException.class);
        }
    }

    @Test
    void countersAreSharedThroughTheApplicationsRedisson() {
        try (RedisServer redis = RedisServer.start()) {
            Config config = new Config().setThreads(1).setNettyThreads(2);
            config.useSingleServer().setAddress(redis.url()).setConnectionMinimumIdleSize(1);
            RedissonClient client = Redisson.create(config);
            try {
                assertThat(grantedWith(client)).isEqualTo(2);
                assertThat(grantedWith(client)).isZero();
                assertThat(grantedWith(client, "--headgate.use-redisson-bean=false"))
                        .isEqualTo(2);
                assertThat(grantedWith(
                                client, "--headgate.use-redisson-bean=false", "--headgate.redis.url=" + redis.url()))
                        .isZero();
            } finally {
                client.shutdown();
            }
        }
    }

    private static int grantedWith(RedissonClient client, String... flags) {
        try (var context = Contexts.start(setUp -> {
            setUp.register(Reports.class, Slots.class);
            setUp.getBeanFactory().registerSingleton("redisson", client);
            PropertiesTest.addFlags(
                    setUp,
                    Stream.concat(Stream.of("--headgate.redis.timeout=30s"), Arrays.stream(flags))
                            .toArray(String[]::new));
        })) {
            return granted(context.getBean(Reports.class)::daily);
        }
    }

    @Test
    void aWovenBeanIsCountedOnce(@TempDir Path folder) throws Exception {
        String classPath = System.getProperty("java.class.path");
        String agent = Stream.of(classPath.split(File.pathSeparator))
                .filter(jar -> jar.contains("aspectjweaver"))
                .findFirst()
                .orElseThrow();
        Path output = folder.resolve("output");
        Files.writeString(
                Files.createDirectory(folder.resolve("META-INF")).resolve("aop.xml"),
                "<aspectj><weaver><include within='example.woven..*'/><include within='jdk.proxy*..*'/></weaver></aspectj>");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-javaagent:" + agent,
                        "-cp",
                        classPath + File.pathSeparator + folder,
                        "example.woven.Woven")
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            jvm.waitFor();
        } finally {
            jvm.destroyForcibly();
        }
        assertThat(Files.readString(output))
                .contains(
                        "method 4, type 4, interface 4, stage 4, this 4, private 4, recursion 2, settled 2, final 4, mono 4");
    }
}
