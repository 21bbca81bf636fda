package dev.headgate.internal.config;

import static dev.headgate.Nodes.assertUsed;
import static dev.headgate.Nodes.caller;
import static dev.headgate.Nodes.granted;
import static dev.headgate.Nodes.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limit;
import dev.headgate.Limiter;
import dev.headgate.Nodes;
import dev.headgate.Nodes.OnBothStores;
import dev.headgate.Nodes.OnManualClock;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The file is watched in real time, whatever the limiter's clock, so each change here takes about a second. */
@Tag("slow")
class ReloadTest {
    private static final Call ANN = Call.to("api", "ann");

    @TempDir
    Path folder;

    private static String rules(String limit) {
        return "policies: { api: { limit: " + limit + " } }";
    }

    private static void awaitQuota(Limiter limiter, long quota) {
        soon(() -> assertThat(limiter.usage(ANN).get(0).quota()).isEqualTo(quota));
    }

    @OnBothStores
    void anEditKeepsWhatWasUsedAndEarlierPermitsStillSettle(Nodes nodes) throws IOException {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), rules("100/month"));
        Limiter limiter = nodes.start(nodes.builder().config(file));
        Policy matchedBefore = limiter.policy("api");
        Permit earlier = limiter.tryAcquire(ANN.withCost(Cost.of("requests", 80)));

        FileTime modified = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(Files.writeString(file, rules("900/month")), modified);
        awaitQuota(limiter, 900);
        assertUsed(limiter, ANN, 80);
        limiter.tryAcquire(Call.to(matchedBefore, caller("principal", "ann")));
        earlier.settle(Cost.of("requests", 30));
        assertUsed(limiter, ANN, 31);
    }

    /** As Kubernetes updates a mounted ConfigMap. */
    @OnManualClock
    void aSwappedSymbolicLinkIsFollowed(Nodes nodes) throws IOException {
        for (String amount : List.of("1", "2")) {
            Files.writeString(
                    Files.createDirectory(folder.resolve(amount)).resolve("headgate.yaml"), rules(amount + "/month"));
        }
        Path data = Files.createSymbolicLink(folder.resolve("data"), Path.of("1"));
        Path file = Files.createSymbolicLink(folder.resolve("headgate.yaml"), Path.of("data/headgate.yaml"));
        Limiter limiter = nodes.start(nodes.builder().config(file));
        awaitQuota(limiter, 1);
        Files.move(
                Files.createSymbolicLink(folder.resolve("next"), Path.of("2")), data, StandardCopyOption.ATOMIC_MOVE);
        awaitQuota(limiter, 2);
    }

    @OnManualClock
    void aBadEmptyOrMissingFileIsLoggedOnceAndTheLastGoodOneStays(Nodes nodes) throws IOException {
        Path file = Files.writeString(folder.resolve("headgate.yaml"), rules("5/month"));
        Limiter limiter = nodes.start(nodes.builder().config(file));
        List<Policy> good = limiter.policies();
        try (LogCapture log = new LogCapture()) {
            Consumer<Integer> awaitErrors = count -> soon(() -> assertThat(log.lines())
                    .filteredOn(line -> line.startsWith("ERROR"))
                    .hasSize(count));
            Files.writeString(file, rules("9/minuet"));
            awaitErrors.accept(1);
            assertThat(log.lines())
                    .anyMatch(line -> line.contains("headgate.yaml:1: policies.api.limit: unknown window"));
            Files.writeString(file, "");
            awaitErrors.accept(2);
            Files.delete(file);
            awaitErrors.accept(3);
            assertThat(limiter.policies()).isSameAs(good);

            Files.writeString(file, rules("7/month"));
            awaitQuota(limiter, 7);
            awaitErrors.accept(3);
        }
    }

    @OnManualClock
    void policiesComeGoAndLeaveTheShadowWhileThoseFromCodeStay(Nodes nodes) throws IOException {
        Path file = Files.writeString(
                folder.resolve("headgate.yaml"),
                "policies: { api: { limit: 2/month, mode: shadow }, old: { limit: 5 images/day } }");
        Limiter limiter = nodes.start(nodes.builder()
                .config(file)
                .policy(Policy.named("coded").limit("1/s").build()));
        assertThat(granted(limiter, ANN, 3)).isEqualTo(3);

        try (LogCapture log = new LogCapture()) {
            Files.writeString(
                    file,
                    "{ local: { max-keys: 5000 }, policies: { api: { limit: 2/month }, coded: { limit: 9/s } } }");
            soon(() -> assertThat(log.lines()).anyMatch(line -> line.endsWith("take effect at the next start")));
        }
        assertThat(limiter.policies()).extracting(Policy::name).containsExactly("api", "coded");
        assertThat(limiter.policy("coded").limits()).containsValue(Limit.parse("1/s"));
        assertThat(granted(limiter, ANN.withCost(Cost.of("images", 1)), 1)).isZero();
    }
}
