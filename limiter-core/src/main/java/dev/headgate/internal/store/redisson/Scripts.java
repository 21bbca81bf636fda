package dev.headgate.internal.store.redisson;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.internal.concurrent.Futures;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;

/**
 * Sends scripts with a codec, a timeout and no retries of their own, whatever the client's are.
 *
 * <p>Redisson's {@code eval} sends EVALSHA again, without end or pause, to a server that does not know that command. So it
 * is used only to load a script, once the server has shown that it knows EVALSHA; or where the client sends plain EVAL.
 */
final class Scripts {
    /** Far longer than any caller waits, because a late answer still tells what was charged. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(10);

    private final RScript redisson;
    private final boolean byDigest;
    private final Map<String, String> digests = new ConcurrentHashMap<>();

    Scripts(RedissonClient client) {
        this.redisson = client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .timeout(REPLY_TIMEOUT)
                .retryAttempts(0));
        this.byDigest = client.getConfig().isUseScriptCache();
    }

    CompletionStage<Object> run(String script, List<String> keys, byte[] argument) {
        if (!byDigest) {
            return eval(script, keys, argument);
        }
        return redisson.evalShaAsync(
                        keys.get(0),
                        RScript.Mode.READ_WRITE,
                        digests.computeIfAbsent(script, Scripts::sha1),
                        RScript.ReturnType.VALUE,
                        Collections.unmodifiableList(keys),
                        new Object[] {argument})
                .toCompletableFuture()
                .exceptionallyCompose(thrown ->
                        isNotLoaded(thrown) ? eval(script, keys, argument) : CompletableFuture.failedFuture(thrown));
    }

    private static boolean isNotLoaded(Throwable thrown) {
        return String.valueOf(Futures.unwrap(thrown).getMessage()).startsWith("NOSCRIPT");
    }

    private CompletionStage<Object> eval(String script, List<String> keys, byte[] argument) {
        return redisson.evalAsync(
                keys.get(0),
                RScript.Mode.READ_WRITE,
                script,
                RScript.ReturnType.VALUE,
                Collections.unmodifiableList(keys),
                new Object[] {argument});
    }

    private static String sha1(String script) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(script.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-1", e);
        }
    }
}
