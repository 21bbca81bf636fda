package dev.headgate.apicheck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.testing.Docs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleasedApiTest {
    private static final List<String> CLASS_PATH =
            List.of(System.getProperty("java.class.path").split(File.pathSeparator));

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "limiter-core,    dev.headgate.Limiter",
        "limiter-servlet, dev.headgate.servlet.RateLimitFilter",
        "limiter-aspect,  dev.headgate.aspect.RateLimitAspect",
        "limiter-spring,  dev.headgate.spring.LimiterCustomizer"
    })
    void programsWrittenAgainstTheReleaseStillCompileAndLink(String module, Class<?> member, @TempDir Path output)
            throws Exception {
        Path location = Path.of(
                member.getProtectionDomain().getCodeSource().getLocation().toURI());
        assertThat(location)
                .as("the classes to check; with -pl, add -am")
                .startsWith(Docs.projectRoot().resolve(module));
        Library current = Library.read(location, CLASS_PATH);
        Path stubs = Docs.projectRoot().resolve("api-check/released").resolve(module);

        Library released = Library.compile(stubs, Files.createDirectory(output.resolve("released")), CLASS_PATH);

        assertThat(released.classNames()).contains(member.getName());
        assertThat(Compatibility.breaks(released, current))
                .as("changes that break the released API of %s", module)
                .isEmpty();
        if (Boolean.getBoolean("api.release")) {
            Stubs.write(current, stubs);
            Library written = Library.compile(stubs, Files.createDirectory(output.resolve("written")), CLASS_PATH);
            assertThat(Compatibility.breaks(current, written))
                    .as("what the stubs of %s lack", module)
                    .isEmpty();
        }
    }
}
