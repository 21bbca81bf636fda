package dev.headgate.internal.annotation;

import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Nodes.OnRedis;
import dev.headgate.RateLimited;
import dev.headgate.internal.observe.Console;
import dev.headgate.testing.LogCapture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AnnotationsAndReloadsTest {
    private static final String BOTH = "policies: { used: { limit: 2/day }, later: { limit: 2/day } }";

    private final LogCapture log = new LogCapture();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        log.close();
    }

    @RateLimited(policy = "used")
    void byPolicy() {}

    @RateLimited(policy = "later")
    void notYetCalled() {}

    @RateLimited(limit = 1, window = "month")
    void unnamed() {}

    private static AnnotatedLimits limitsOf(String method) throws NoSuchMethodException {
        return AnnotatedLimits.of(AnnotationsAndReloadsTest.class.getDeclaredMethod(method), null);
    }

    private static boolean call(AnnotatedLimits limits, Limiter limiter) {
        return limits.call(limiter, caller("principal", "ann")).acquire(limiter).granted();
    }

    @OnManualClock
    void aReloadThatWouldBreakAnAnnotationKeepsTheOldRulesAndNamesTheMethod(Nodes nodes) throws Exception {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), BOTH);
        Limiter limiter = nodes.start(nodes.builder().config(file));
        AnnotatedLimits limits = limitsOf("byPolicy");
        assertThat(call(limits, limiter)).isTrue();

        Files.writeString(file, BOTH.replace("used", "renamed"));
        soon(() -> assertThat(Console.of(limiter).reloadError()).contains("byPolicy()", "\"used\", which is missing"));
        Files.writeString(file, BOTH.replace("used: {", "used: { key: arg:phone,"));
        soon(() -> assertThat(Console.of(limiter).reloadError()).contains("byPolicy()", "arg:phone"));

        assertThat(List.of(call(limits, limiter), call(limits, limiter))).containsExactly(true, false);
    }

    @OnManualClock
    void aMethodThatNoReloadCouldKnowOfKeepsItsLastPolicy(Nodes nodes) throws Exception {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), BOTH);
        Limiter limiter = nodes.start(nodes.builder().config(file));
        limiter.tryAcquire("later", "ann");
        Files.writeString(file, "policies: { used: { limit: 5/day } }");
        soon(() -> assertThat(log.lines()).anyMatch(line -> line.contains("used under [later] no longer counts")));

        AnnotatedLimits limits = limitsOf("notYetCalled");

        assertThat(List.of(call(limits, limiter), call(limits, limiter))).containsExactly(true, false);
        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("ERROR"))
                .singleElement()
                .asString()
                .contains("notYetCalled()", "put it back");
    }

    @OnRedis
    void aLongQuotaUnderAGeneratedNameIsWarnedOf(Nodes nodes) throws Exception {
        limitsOf("unnamed").check(nodes.start(nodes.builder()));

        assertThat(log.lines()).singleElement().asString().contains("unnamed()", "Give it a name");
    }
}
