package dev.headgate.internal.store.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.headgate.internal.store.Meter;
import dev.headgate.internal.store.Step;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/**
 * The names of keys in format 1: {@code prefix:1:{TAG}COUNTER}, both parts base64url of a SHA-256 digest.
 *
 * <p>The tag comes from the caller alone, so all of a caller's limits share a Cluster slot. No text of the caller's
 * reaches Redis. Under the default prefix a name has 30 characters, the most that Redis keeps in 32 bytes.
 */
final class RedisKeys {
    private static final int FORMAT = 1;
    private static final int TAG_CHARS = 4;
    private static final int COUNTER_CHARS = 13;
    private static final int FIRST_FULL_TAG = Integer.parseInt("1" + "0".repeat(TAG_CHARS - 1), Character.MAX_RADIX);
    private static final String GLOBAL = "global";

    private final String head;

    RedisKeys(String prefix) {
        this.head = prefix + ':' + FORMAT + ":{";
    }

    static boolean isGlobal(Meter meter) {
        return meter.source().equals(GLOBAL);
    }

    String counter(Step step) {
        MessageDigest sha256 = sha256();
        return inSlotOf(step, sha256) + digest(sha256, step.meter().id(), step.key(), COUNTER_CHARS);
    }

    /** As much of a counter's name as chooses its slot. */
    String inSlotOf(Step step) {
        return inSlotOf(step, sha256());
    }

    private String inSlotOf(Step step, MessageDigest sha256) {
        Meter meter = step.meter();
        // Global limits have no caller to tell them apart, and would otherwise all meet in one slot.
        String scope = isGlobal(meter) ? GLOBAL + ':' + meter.series().split(":", 2)[0] : meter.source();
        return head + digest(sha256, scope, step.key(), TAG_CHARS) + '}';
    }

    /** The key that says that a request has been applied, in the slot of a counter. */
    String marker(String counter, long id) {
        return counter.substring(0, head.length() + TAG_CHARS + 1) + ':' + Long.toString(id, Character.MAX_RADIX);
    }

    /** A key of {@link FleetScript}. Its tag is longer than any counter's. */
    String ofFleet(String name) {
        return head + "fleet}:" + name;
    }

    /** Stands for a counter where there is none. The filler chooses the slot. */
    String inSlotOf(char filler) {
        return head + String.valueOf(filler).repeat(TAG_CHARS) + '}';
    }

    /** Stands for a counter where there is none. Successive numbers scatter over the slots. */
    String inSomeSlot(int number) {
        return head + Integer.toString(FIRST_FULL_TAG + number, Character.MAX_RADIX) + '}';
    }

    /** Digests UTF-16 code units: an encoder would make one key of all that differ only in a lone surrogate. */
    private static String digest(MessageDigest sha256, String scope, String key, int chars) {
        ByteBuffer text = ByteBuffer.allocate(Integer.BYTES + Character.BYTES * (scope.length() + key.length()));
        text.putInt(scope.length()).asCharBuffer().put(scope).put(key);
        return new String(Base64.getUrlEncoder().encode(sha256.digest(text.array())), 0, chars, ISO_8859_1);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }
}
