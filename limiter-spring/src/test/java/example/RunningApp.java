package example;

import dev.headgate.ManualTimeSource;
import dev.headgate.spring.LimiterCustomizer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** An application on Tomcat and a manual clock, with a client that follows no redirects. */
final class RunningApp implements AutoCloseable {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ConfigurableApplicationContext context;

    static class ManualClock {
        @Bean
        ManualTimeSource time() {
            return new ManualTimeSource(Instant.EPOCH);
        }

        @Bean
        LimiterCustomizer manualClock(ManualTimeSource time) {
            return builder -> builder.timeSource(time);
        }
    }

    RunningApp(Class<?> application, String rules, String... properties) {
        context = new SpringApplicationBuilder(application, ManualClock.class)
                .run(Stream.concat(
                                Stream.of(
                                        "server.address=127.0.0.1",
                                        "server.port=0",
                                        "server.shutdown=immediate",
                                        "headgate.config=classpath:" + rules),
                                Stream.of(properties))
                        .map("--"::concat)
                        .toArray(String[]::new));
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    URI uri(String scheme, String path) {
        return URI.create(scheme + "://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(uri("http", path));
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    @Override
    public void close() {
        context.close();
    }
}
