package dev.headgate.internal.policy;

import dev.headgate.InvalidRequestException;
import dev.headgate.internal.concurrent.LogThrottle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what a shadow policy would have thrown. Only our own messages are known to hold nothing of a caller's. */
final class ShadowFaults {
    private static final Logger LOG = LoggerFactory.getLogger(ShadowFaults.class);
    private static final LogThrottle THROTTLE = new LogThrottle();

    private ShadowFaults() {}

    static void log(String policy, RuntimeException thrown) {
        if (THROTTLE.isDue()) {
            String cause = thrown instanceof InvalidRequestException
                    ? thrown.getMessage()
                    : thrown.getClass().getName();
            LOG.warn("The shadow policy {} would have failed a call: {}", policy, cause);
        }
    }
}
