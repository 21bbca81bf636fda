package dev.headgate.internal.config;

import dev.headgate.internal.concurrent.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads the rules when their file changes.
 *
 * <p>It compares contents, which also shows a swapped link or an edit that kept the time and size. A change counts once
 * it has stood still from one look to the next, since half of a file that is being saved can be valid too.
 */
public final class RulesWatcher {
    static final long LOOK_EVERY_MICROS = 500_000;

    private static final Logger LOG = LoggerFactory.getLogger(RulesWatcher.class);

    private final Path file;
    private final Supplier<Rules> read;
    private byte @Nullable [] handled;
    private byte @Nullable [] lastSeen;

    /** Make it before the rules are first read, so that no change falls between. */
    public RulesWatcher(Path file, Supplier<Rules> read) {
        this.file = file;
        this.read = read;
        this.handled = contents();
        this.lastSeen = handled;
    }

    /** Starts to look. The last argument hears why the file as it now stands is not in force. */
    public void start(Ticker ticker, Consumer<Rules> apply, Consumer<String> onFault) {
        ticker.schedule(LOOK_EVERY_MICROS, () -> {
            start(ticker, apply, onFault);
            check(apply, onFault);
        });
    }

    private void check(Consumer<Rules> apply, Consumer<String> onFault) {
        byte[] contents = contents();
        boolean still = Arrays.equals(contents, lastSeen);
        lastSeen = contents;
        if (!still || Arrays.equals(contents, handled)) {
            return;
        }
        try {
            Rules rules = read.get();
            if (!Arrays.equals(contents, contents())) {
                return;
            }
            apply.accept(rules);

            LOG.info("Reloaded the rules from {}", file);
        } catch (IllegalArgumentException e) {
            LOG.error("The rules were not reloaded, and the last good ones stay in force. {}", e.getMessage());
            onFault.accept(String.valueOf(e.getMessage()));
        }
        handled = contents;
    }

    /** Null if the file cannot be read; reading the rules will then say why. */
    private byte @Nullable [] contents() {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(YamlFile.MAX_BYTES + 1);
        } catch (IOException e) {
            return null;
        }
    }
}
