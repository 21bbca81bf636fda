package dev.headgate.bench.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;

/** The nodes' processes, their logs, and the sum of their ledgers. */
final class Fleet implements AutoCloseable {
    private record Running(Process process, Path output, Path log) {}

    private final Path folder;
    private final Path redissonFile;
    private final SplittableRandom seeds;
    private final List<Running> running = new CopyOnWriteArrayList<>();
    private final List<Path> logs = new ArrayList<>();
    private final Ledger ledger = new Ledger();

    Fleet(Path folder, Path redissonFile, SplittableRandom seeds) {
        this.folder = folder;
        this.redissonFile = redissonFile;
        this.seeds = seeds;
    }

    void start() throws IOException {
        Path output = folder.resolve("node-" + logs.size() + ".out");
        Path log = folder.resolve("node-" + logs.size() + ".log");
        logs.add(log);
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-Dorg.slf4j.simpleLogger.showDateTime=true",
                        "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
                        "-Dorg.slf4j.simpleLogger.log.dev.headgate=info",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Node.class.getName(),
                        redissonFile.toString(),
                        Long.toString(seeds.nextLong()))
                .redirectOutput(output.toFile())
                .redirectError(log.toFile())
                .start();
        running.add(new Running(process, output, log));
        Servers.until(
                "the start of the node of " + log,
                () -> Files.readString(output).contains(Node.READY));
    }

    /** Sends SIGTERM to a node, and waits for its ledger. */
    void terminate(int index) throws IOException {
        Running node = running.get(index);
        // Process.destroy would close the node's input too.
        node.process().toHandle().destroy();
        Servers.until(
                "the end of the node of " + node.log(), () -> !node.process().isAlive());
        running.remove(index);
        ledger.add(Files.readAllLines(node.output()).stream()
                .filter(line -> line.startsWith(Ledger.LINE_START))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("a node left no ledger; see " + node.log())));
    }

    /** Of the nodes that have ended. */
    Ledger ledger() {
        return ledger;
    }

    /** Headgate's warnings and errors that tell of an amount that did not reach Redis. */
    List<String> losses() throws IOException {
        List<String> losses = new ArrayList<>();
        for (Path log : logs) {
            Files.readAllLines(log).stream()
                    .filter(line -> line.contains("could not be brought to Redis"))
                    .forEach(line -> losses.add(log.getFileName() + ": " + line));
        }
        return losses;
    }

    @Override
    public void close() {
        running.forEach(node -> node.process().destroyForcibly());
    }
}
