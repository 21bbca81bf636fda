package dev.headgate;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import dev.headgate.internal.api.Bridge;
import dev.headgate.internal.observe.Console;
import dev.headgate.internal.observe.Observers;
import dev.headgate.testing.Docs;
import dev.headgate.testing.Layers;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayersTest {
    /** A package may use those after it, and never one before. So there is no circle among them. */
    private static final List<String> TOP_DOWN = List.of(
            "reactor",
            "annotation",
            "engine",
            "gate",
            "queue",
            "permit",
            "observe",
            "alert",
            "listener",
            "policy",
            "resolver",
            "config",
            "fleet",
            "api",
            "store.tier",
            "store.outage",
            "store.redisson",
            "store.lettuce",
            "store.netty",
            "store.redis",
            "store.memory",
            "store",
            "model",
            "http",
            "concurrent",
            "text");

    private static final Layers LAYERS = new Layers(Limiter.class);
    private static final JavaClasses CORE = LAYERS.classes();

    @Test
    void packagesDependOnlyOnThoseBelowThem() {
        assertThat(LAYERS.packages()).containsExactlyInAnyOrderElementsOf(TOP_DOWN);
        assertThat(LAYERS.upwardReferences(TOP_DOWN)).isEmpty();
    }

    @Test
    void theOrderIsReallyChecked() {
        assertThat(LAYERS.upwardReferences(List.of("text", "model"))).anyMatch(use -> use.contains("Spelling"));
        assertThat(LAYERS.circlesOfMoreThan(1))
                .anyMatch(circle -> circle.toString().contains("WaitQueue"));
    }

    @Test
    void theManualListsThePackagesInThatOrder() throws IOException {
        String page = Files.readString(Docs.projectRoot().resolve("docs/architecture.md"));
        assertThat(Docs.captures("(?m)^\\| `internal\\.([a-z.]+)`", page)).startsWith(TOP_DOWN.toArray(String[]::new));
    }

    @Test
    void atMostTwoClassesReferToEachOther() {
        assertThat(LAYERS.circlesOfMoreThan(2)).isEmpty();
    }

    @Test
    void theRootHoldsTheApiAndNoPackageIsCrowded() {
        assertThat(LAYERS.hiddenInRoot()).containsExactly("ApiBridge");
        assertThat(LAYERS.packagesOfMoreThan(25)).isEmpty();
    }

    @Test
    void theEngineDoesNotReachBackThroughTheLimiter() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .and()
                .resideOutsideOfPackages("..internal.annotation", "..internal.reactor")
                .and()
                .doNotBelongToAnyOf(Console.class, Bridge.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Limiter.class, LimiterBuilder.class)
                .check(CORE);
    }

    @Test
    void coreKnowsNoContainerWeaverOrFramework() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jakarta..", "javax.servlet..", "org.aspectj..", "org.springframework..")
                .check(CORE);
    }

    @Test
    void onePackageUsesRedissonAndTheBuilderOnlyNamesItsClient() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.store.redisson")
                .and()
                .doNotBelongToAnyOf(LimiterBuilder.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.redisson..")
                .check(CORE);
    }

    @Test
    void onePackageUsesLettuceAndOnlyTheClientsUseNetty() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.store.lettuce")
                .and()
                .doNotBelongToAnyOf(LettuceRedis.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.lettuce..")
                .check(CORE);
        noClasses()
                .that()
                .resideOutsideOfPackages("..store.redisson", "..store.lettuce", "..store.netty")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.netty..")
                .check(CORE);
    }

    @Test
    void onePackageUsesMicrometerAndNothingNeedsThatPackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.headgate.micrometer")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.micrometer..", "dev.headgate.micrometer")
                .check(CORE);
    }

    @Test
    void onePackageUsesReactorAndNothingNeedsThatPackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.reactor")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("reactor..", "org.reactivestreams..", "..internal.reactor")
                .check(CORE);
    }

    @Test
    void onePackageUsesOkHttpAndNothingNeedsThatPackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.headgate.okhttp")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("okhttp3..", "okio..", "kotlin..", "dev.headgate.okhttp")
                .check(CORE);
    }

    @Test
    void theLowerPackagesKnowNothingOfTheApi() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..internal.store..",
                        "..internal.model",
                        "..internal.http",
                        "..internal.concurrent",
                        "..internal.text")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.headgate").and(not(type(Algorithm.class))))
                .check(CORE);
        noClasses()
                .that()
                .resideInAPackage("..internal.store..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.headgate", "..internal.model")
                .check(CORE);
    }

    @Test
    void adaptersReachStoresOnlyThroughTheLimiter() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.annotation", "..internal.observe", "dev.headgate.micrometer")
                .and()
                .doNotBelongToAnyOf(Observers.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal.store..")
                .check(CORE);
    }

    @Test
    void algorithmsAreArithmeticAndKnowNoStoreOrClock() {
        classes()
                .that()
                .areAssignableTo("dev.headgate.internal.store.memory.Counter")
                .should()
                .onlyDependOnClassesThat()
                .haveNameMatching(
                        "java\\.(lang|util)\\.[^.]+|java\\.util\\.(function|stream)\\..*|org\\.jspecify\\..*|\\[.*"
                                + "|.*\\.store\\.(memory\\.)?(Counter|Bucket|FixedWindow|SlidingWindow|SlidingLog|GrowingCounter|LogEntries|Slots|Lockout"
                                + "|ExactMath|Meter|CalendarWindows|Step|Reading|BucketSnapshot)(\\$.*)?")
                .check(CORE);
    }
}
