package dev.headgate.internal.store.redisson;

import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.store.redis.ScriptDigests;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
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
    private final ScriptDigests digests = new ScriptDigests();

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
                        digests.of(script),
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
}
