package dev.headgate.internal.store.redisson;

import dev.headgate.internal.store.redis.Causes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.redisson.config.BaseConfig;
import org.redisson.config.ClusterServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConfigSupport;
import org.redisson.config.SentinelServersConfig;
import org.redisson.config.SingleServerConfig;

/** Redisson's own YAML file. Its parser quotes the lines that it stumbles on, so its exceptions are not passed on. */
final class RedissonFile {
    private static final Pattern PASSWORD = Pattern.compile("(?i)password\\W+(\\w[^\\s\"',}]*)");
    private static final Pattern LINE = Pattern.compile("line (\\d+), column");

    private RedissonFile() {}

    static <T> T load(Path file, Function<Config, T> use) {
        String text;
        try {
            text = Files.readString(file);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + ": the Redisson file cannot be read (" + e + ")", e);
        }
        try {
            Config config = Config.fromYAML(text);
            if (config == null || lacksAddress(ConfigSupport.getConfig(config))) {
                throw new IllegalArgumentException("it gives no server's address");
            }
            return use.apply(ClientConfigs.trim(config));
        } catch (Exception e) {
            // Redisson 3 throws an IOException here, which Redisson 4 no longer declares.
            throw new IllegalArgumentException(file + describe(e, text));
        }
    }

    /** Redisson would only find this out while it connects, where it looks like an outage. */
    private static boolean lacksAddress(BaseConfig<?> servers) {
        return (servers instanceof SingleServerConfig single && single.getAddress() == null)
                || (servers instanceof ClusterServersConfig cluster
                        && cluster.getNodeAddresses().isEmpty())
                || (servers instanceof SentinelServersConfig sentinel
                        && sentinel.getSentinelAddresses().isEmpty());
    }

    private static String describe(Exception thrown, String text) {
        // A misspelt setting ends in a null pointer, and it is the exceptions around it that name the setting.
        Throwable root = new Causes(thrown).root();
        String message = root instanceof NullPointerException
                ? String.valueOf(thrown.getMessage())
                        .replaceAll(
                                "(?s).*Cannot create property=(\\S+).*?( line \\d+, column).*",
                                "unknown setting $1\n$2")
                : String.valueOf(root.getMessage());
        String line = LINE.matcher(message)
                .results()
                .reduce((earlier, later) -> later)
                .map(match -> ":" + match.group(1))
                .orElse("");
        // The parser indents what it quotes.
        String problem = String.join(
                ", ",
                message.lines()
                        .filter(part -> !part.isBlank() && !part.startsWith(" "))
                        .toList());
        for (MatchResult password : PASSWORD.matcher(text).results().toList()) {
            problem = problem.replace(password.group(1), "***");
        }
        return line + ": Redisson cannot use this file: " + problem.replaceAll("\\S*@", "***@");
    }
}
