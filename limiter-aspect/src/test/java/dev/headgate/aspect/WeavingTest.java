package dev.headgate.aspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.headgate.testing.Docs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Weaves the applications under {@code example} in each way that the manual gives, and runs them. */
@Tag("slow")
class WeavingTest {
    private static final Path SOURCES = Path.of("src/test/java/example");
    private static final Path JAVAC_OUTPUT = Path.of("target/test-classes");
    private static final String CASES = "example.woven.Cases";
    private static final String PLAIN = "example.plain.Plain";

    @TempDir
    Path classes;

    @TestFactory
    Stream<DynamicTest> wovenByTheAgent() throws Exception {
        return cases(Jvm.run(Jvm.agent(), "-cp", Jvm.classPath(JAVAC_OUTPUT), CASES));
    }

    @TestFactory
    Stream<DynamicTest> wovenAfterJavac() throws Exception {
        assertThat(ajc(List.of("-inpath", JAVAC_OUTPUT.toString())))
                .contains("@RateLimited on an abstract method is not woven", "Plain$Sender.send()", "1 warning");
        return cases(Jvm.run("-cp", Jvm.classPath(classes), CASES));
    }

    @TestFactory
    Stream<DynamicTest> compiledByAjcAndThenRunUnderTheAgentToo() throws Exception {
        assertThat(ajc(sources("woven"))).isEmpty();
        return cases(Jvm.run(Jvm.agent(), "-cp", Jvm.classPath(classes), CASES));
    }

    @Test
    void aPlainMainNeedsNoSetUpAndTheAgentPrintsNothing() throws Exception {
        javac("-g");
        assertThat(Jvm.run(Jvm.agent(), "-cp", Jvm.classPathWithoutReactor(classes), PLAIN)
                        .lines())
                .containsExactly("by position: ran refused ran", "by name: ran refused ran");
    }

    @Test
    void aClassWithoutParameterNamesIsToldHowToGetThem() throws Exception {
        javac("-g:none");
        assertThat(Jvm.run(Jvm.agent(), "-cp", Jvm.classPath(classes), PLAIN))
                .contains("by position: ran refused ran")
                .contains("example.plain.Plain.byName(String)", "compile it with -parameters");
    }

    @Test
    void theManualsAopXmlShowsThatOnlyAnnotatedMethodsAreWoven() throws Exception {
        javac("-g");
        String aopXml = Docs.blocks("docs/weaving.md", "xml").stream()
                .filter(block -> block.startsWith("<aspectj>"))
                .findFirst()
                .orElseThrow();
        Files.createDirectory(classes.resolve("META-INF"));
        Files.writeString(classes.resolve("META-INF/aop.xml"), aopXml.replace("com.example", "example"));

        String output = Jvm.run(Jvm.agent(), "-cp", Jvm.classPath(classes), PLAIN);

        assertThat(output).contains("by name: ran refused ran");
        assertThat(output.lines().filter(line -> line.contains("weaveinfo")))
                .isNotEmpty()
                .allMatch(line -> line.contains("Plain.byName") || line.contains("Plain.byPosition"));
    }

    private void javac(String debugOption) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of(debugOption, "-proc:none", "-cp", Jvm.classPath(classes), "-d", classes.toString()));
        arguments.addAll(sources("plain"));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        // As an annotation that the application needs only to compile would be.
        Files.delete(classes.resolve("example/plain/Plain$CompileOnly.class"));
    }

    private String ajc(List<String> input) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-cp", Jvm.jar("aspectjtools"), "org.aspectj.tools.ajc.Main"));
        arguments.addAll(List.of("-17", "-proc:none", "-aspectpath", "target/classes", "-d", classes.toString()));
        arguments.addAll(List.of("-cp", Jvm.classPath(classes)));
        arguments.addAll(input);
        return Jvm.run(arguments.toArray(String[]::new));
    }

    private static List<String> sources(String folder) throws IOException {
        try (Stream<Path> files = Files.list(SOURCES.resolve(folder))) {
            return files.map(Path::toString).toList();
        }
    }

    /** One test for each case that the other JVM reported. */
    private static Stream<DynamicTest> cases(String output) {
        assertThat(output).as("the weaver has nothing to say").startsWith("\f");
        return Stream.of(output.substring(1).split("\f")).map(report -> {
            String[] nameAndResult = report.split("\\R", 2);
            return dynamicTest(
                    nameAndResult[0],
                    () -> assertThat(nameAndResult[1].strip())
                            .as(nameAndResult[0])
                            .isEqualTo("SUCCESSFUL"));
        });
    }
}
