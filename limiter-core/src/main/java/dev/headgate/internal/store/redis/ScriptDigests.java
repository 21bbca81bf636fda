package dev.headgate.internal.store.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The names by which EVALSHA knows scripts. */
public final class ScriptDigests {
    private final Map<String, String> digests = new ConcurrentHashMap<>();

    public String of(String script) {
        return digests.computeIfAbsent(script, ScriptDigests::sha1);
    }

    private static String sha1(String script) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(script.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-1", e);
        }
    }
}
