package dev.headgate.internal.model;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * Whom a policy counts in one call.
 *
 * @param source which of the policy's sources gave the value
 * @param value as it was read
 * @param key the value, or a digest of it if it is long, so that no counter's name is unbounded
 * @param open whether the value is known to be an address or a user's name, and so no secret
 */
public record Identity(int source, String value, String key, boolean open) {
    public static final int MASKED_LENGTH = 13;

    /** One less than the length of a digest, so that no value can pass for one. */
    private static final int MAX_KEY_LENGTH = 64;

    public static Identity of(int source, String value, boolean open) {
        return new Identity(source, value, keyOf(value), open);
    }

    /** The value if it is no secret, else the start of its digest: enough to tell callers apart. */
    public String masked() {
        return open ? key : ("#" + digest(value)).substring(0, MASKED_LENGTH);
    }

    /** How many places something that holds this takes in a bounded room, so that long keys cannot fill the heap. */
    public int weight() {
        return 1 + value.length() / 256;
    }

    public static String keyOf(String value) {
        return value.length() <= MAX_KEY_LENGTH ? value : "#" + digest(value);
    }

    /** Tells keys apart without giving them away. */
    public static long fingerprint(String key) {
        return HexFormat.fromHexDigitsToLong(digest(key), 0, 16);
    }

    /** Over the characters themselves, since an encoder would make all unpaired surrogates alike. */
    public static String digest(String value) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * value.length());
        bytes.asCharBuffer().put(value);
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes.array()));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has SHA-256", e);
        }
    }

    /** Leaves the value out: it may be a secret. */
    @Override
    public String toString() {
        return "a caller from source " + source;
    }
}
