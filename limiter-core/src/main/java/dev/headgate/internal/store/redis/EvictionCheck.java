package dev.headgate.internal.store.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of a Redis that drops counters when it is full. Managed services often forbid CONFIG, so it reads INFO. */
final class EvictionCheck {
    private static final Logger LOG = LoggerFactory.getLogger(EvictionCheck.class);

    /** Returns the policy if it can evict, and nothing if it cannot or if the server will not say. */
    private static final String SCRIPT = """
            local info = redis.pcall('INFO', 'memory')
            if type(info) ~= 'string' or info:find('\\nmaxmemory:0\\r') then return '' end
            local policy = info:match('\\nmaxmemory_policy:([%w-]+)')
            return policy ~= 'noeviction' and policy or ''
            """;

    private EvictionCheck() {}

    /** Asks the master of one key, and does not wait for the answer. */
    @SuppressWarnings("FutureReturnValueIgnored") // Trouble with Redis is for the limiter's own calls to report.
    static void start(ScriptRunner runner, String key) {
        runner.run(SCRIPT, List.of(key), new byte[0]).thenAccept(policy -> {
            if (policy.length > 0) {
                LOG.warn(
                        "Redis has maxmemory-policy {}, so when it is full it drops counters, and their callers get"
                                + " fresh quota. Set maxmemory-policy noeviction, on a Redis that is not also a cache",
                        new String(policy, US_ASCII));
            }
        });
    }
}
