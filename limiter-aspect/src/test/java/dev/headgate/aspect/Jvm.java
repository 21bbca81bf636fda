package dev.headgate.aspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Runs another JVM, on what an application would have: the libraries, but neither the weaver nor the tests' classes. */
final class Jvm {
    private static final List<String> ENTRIES =
            Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator));

    private Jvm() {}

    static String jar(String name) {
        return ENTRIES.stream()
                .filter(entry -> fileName(entry).startsWith(name + "-"))
                .findFirst()
                .orElseThrow();
    }

    static String agent() {
        return "-javaagent:" + jar("aspectjweaver");
    }

    static String classPath(Path application) {
        return application
                + File.pathSeparator
                + ENTRIES.stream()
                        .filter(entry -> !fileName(entry).matches("aspectj(tools|weaver)-.*|test-classes"))
                        .collect(Collectors.joining(File.pathSeparator));
    }

    static String classPathWithoutReactor(Path application) {
        return Arrays.stream(classPath(application).split(File.pathSeparator))
                .filter(entry -> !fileName(entry).matches("react(or|ive)-.*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static String fileName(String entry) {
        return Path.of(entry).getFileName().toString();
    }

    /** All that the JVM printed, but for the limiters' lines at start-up. It must end well. */
    static String run(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.addAll(List.of(arguments));
        Path log = Files.createTempFile("weaving", ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(150, TimeUnit.SECONDS))
                    .as("the JVM has ended")
                    .isTrue();
            String output = Files.readString(log);
            assertThat(process.exitValue()).as(output).isZero();
            return output.replaceAll("(?m)^.* StartUpLine .*\\R", "");
        } finally {
            process.destroyForcibly();
            Files.delete(log);
        }
    }
}
