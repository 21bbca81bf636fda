package dev.headgate.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged sample, in a process of its own. */
final class RunningJar implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("Listening on (http://\\S+)\\. ");
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Path log;
    private final Process process;

    RunningJar(String... flags) throws IOException {
        this(Map.of(), flags);
    }

    /** Returns once the sample listens or has ended. */
    RunningJar(Map<String, String> environment, String... flags) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                "target/jetty-app.jar"));
        command.addAll(List.of(flags));
        log = Files.createTempFile("jetty-app", ".log");
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(List.of("HEADGATE_ADMIN_TOKEN", "UPSTREAM_API_KEY"));
        builder.environment().putAll(environment);
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            await().atMost(Duration.ofSeconds(90))
                    .until(() ->
                            !process.isAlive() || LISTENING.matcher(output()).find());
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    String output() throws IOException {
        return Files.readString(log, UTF_8);
    }

    /** Sends SIGTERM. The result completes when the process has ended. */
    CompletableFuture<Process> terminate() {
        process.destroy();
        return process.onExit();
    }

    int exitStatus() {
        return process.exitValue();
    }

    String url(String path) throws IOException {
        Matcher url = LISTENING.matcher(output());
        if (!url.find()) {
            throw new AssertionError("the sample did not start: " + output());
        }
        return url.group(1) + path;
    }

    HttpRequest.Builder to(String path) throws IOException {
        return HttpRequest.newBuilder(URI.create(url(path)));
    }

    HttpRequest.Builder chat(String key, String body) throws IOException {
        return to("/v1/chat/completions")
                .header("Authorization", "Bearer " + key)
                .POST(HttpRequest.BodyPublishers.ofString(body));
    }

    /** What the holder of a key has used of a limit, in whole units. */
    BigDecimal used(String key, String limit) throws IOException, InterruptedException {
        return json(send(to("/v1/usage").header("Authorization", "Bearer " + key)))
                .path("limits")
                .valueStream()
                .filter(usage -> usage.path("name").asString().equals(limit))
                .findFirst()
                .orElseThrow()
                .path("used")
                .decimalValue();
    }

    static JsonNode json(HttpResponse<String> response) {
        return JsonMapper.shared().readTree(response.body());
    }

    static HttpResponse<InputStream> open(HttpRequest.Builder request) throws IOException, InterruptedException {
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    }

    static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }
}
