package dev.headgate.testing;

import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real headless Chromium, driven over W3C WebDriver. A test fails if {@code chromium} and {@code chromedriver} are not
 * on the path. Elements are named by CSS selectors, and are waited for.
 */
public final class Browser implements AutoCloseable {
    public static final String TAB = "\uE004";
    public static final String ENTER = "\uE007";

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
    private static final String FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
            + " --disable-background-networking --disable-component-update --disable-dev-shm-usage --lang=en-US"
            + " --hide-scrollbars";

    private final Gson gson = new Gson();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process driver;
    private String base;

    private Browser(Process driver, int port) {
        this.driver = driver;
        this.base = "http://127.0.0.1:" + port;
    }

    /** Starts a browser with a new, empty profile. */
    public static Browser start() throws IOException {
        List<String> flags = new ArrayList<>(List.of(FLAGS.split(" ", -1)));
        if (new UnixSystem().getUid() == 0) {
            flags.add("--no-sandbox");
        }
        Map<String, Object> capabilities = Map.of(
                "goog:chromeOptions", Map.of("binary", onPath("chromium"), "args", flags),
                "goog:loggingPrefs", Map.of("browser", "WARNING"),
                "timeouts", Map.of("implicit", PATIENCE.toMillis()));
        int port = RedisServer.freePort();
        Process driver = new ProcessBuilder(onPath("chromedriver"), "--port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        Browser browser = new Browser(driver, port);
        try {
            await().atMost(PATIENCE).ignoreException(UncheckedIOException.class).until(browser::isReady);
            JsonElement session = browser.post("/session", Map.of("capabilities", Map.of("alwaysMatch", capabilities)));
            browser.base +=
                    "/session/" + session.getAsJsonObject().get("sessionId").getAsString();
            return browser;
        } catch (RuntimeException e) {
            browser.stopProcesses();
            throw e;
        }
    }

    private boolean isReady() {
        return send("GET", "/status", null).getAsJsonObject().get("ready").getAsBoolean();
    }

    private static String onPath(String program) {
        return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on the path; scripts/test installs it"))
                .toString();
    }

    public void open(String url) {
        post("/url", Map.of("url", url));
    }

    public void forgetCookies() {
        send("DELETE", "/cookie", null);
    }

    /** Sets the size of the page in CSS pixels, and the colours that the user prefers. */
    public void emulate(int width, int height, boolean dark) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 600));
        Map<String, String> scheme = Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light");
        devTools("Emulation.setEmulatedMedia", Map.of("features", List.of(scheme)));
    }

    private void devTools(String command, Map<String, Object> parameters) {
        post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    public void click(String selector) {
        post(element(selector) + "/click", Map.of());
    }

    public void type(String selector, String text) {
        post(element(selector) + "/value", Map.of("text", text));
    }

    public void clear(String selector) {
        post(element(selector) + "/clear", Map.of());
    }

    /** Presses keys, wherever the focus is. */
    public void press(String keys) {
        List<Map<String, String>> strokes = keys.codePoints()
                .mapToObj(Character::toString)
                .flatMap(key -> Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
                .toList();
        post("/actions", Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", strokes))));
    }

    /** Answers yes to the page's dialog, and returns what it asked. */
    public String confirm() {
        String question = send("GET", "/alert/text", null).getAsString();
        post("/alert/accept", Map.of());
        return question;
    }

    /** Answers no to the page's dialog, and returns what it asked. */
    public String decline() {
        String question = send("GET", "/alert/text", null).getAsString();
        post("/alert/dismiss", Map.of());
        return question;
    }

    private String element(String selector) {
        JsonElement found = post("/element", Map.of("using", "css selector", "value", selector));
        return "/element/" + found.getAsJsonObject().get(ELEMENT).getAsString();
    }

    /** The value of a JavaScript expression, as text. It can use {@code arguments}. */
    public String evaluate(String expression, String... arguments) {
        return post("/execute/sync", Map.of("script", "return String(" + expression + ")", "args", arguments))
                .getAsString();
    }

    /** The text that an element shows now, which is none if it is hidden or absent. */
    public String text(String selector) {
        return evaluate(
                "(e => e?.checkVisibility() ? e.innerText : '')(document.querySelector(arguments[0]))", selector);
    }

    /** Waits until an element shows this among its text, and returns all of that text. */
    public String awaitText(String selector, String part) {
        Callable<String> shown = () -> text(selector);
        return await(selector + " shows " + part).atMost(PATIENCE).until(shown, text -> text.contains(part));
    }

    /** Waits until a JavaScript expression has this value, as text. */
    public void awaitValue(String expression, String value) {
        await(expression).atMost(PATIENCE).until(() -> evaluate(expression), value::equals);
    }

    /** The warnings and errors in the console since this was last called, such as breaches of a content policy. */
    public List<String> complaints() {
        return post("/se/log", Map.of("type", "browser")).getAsJsonArray().asList().stream()
                .map(entry -> entry.getAsJsonObject().get("message").getAsString())
                .toList();
    }

    /** Saves what is in view as a PNG file. */
    public void screenshot(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.write(
                file,
                Base64.getDecoder().decode(send("GET", "/screenshot", null).getAsString()));
    }

    private JsonElement post(String path, Object body) {
        return send("POST", path, body);
    }

    private JsonElement send(String method, String path, @Nullable Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(PATIENCE.multipliedBy(2))
                .method(method, HttpRequest.BodyPublishers.ofString(body == null ? "" : gson.toJson(body)))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            JsonElement value = gson.fromJson(response.body(), JsonObject.class).get("value");
            if (response.statusCode() != 200) {
                throw new IllegalStateException(
                        path + ": " + value.getAsJsonObject().get("message"));
            }
            return value;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        try {
            send("DELETE", "", null);
        } finally {
            stopProcesses();
        }
    }

    private void stopProcesses() {
        driver.descendants().forEach(ProcessHandle::destroyForcibly);
        driver.destroyForcibly().onExit().join();
    }
}
