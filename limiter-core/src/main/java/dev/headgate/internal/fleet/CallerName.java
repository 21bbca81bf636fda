package dev.headgate.internal.fleet;

import dev.headgate.internal.model.Identity;
import dev.headgate.internal.text.JsonText;
import java.util.regex.Pattern;

/**
 * One caller under one policy, in a form that can be shown and stored: it never holds a key that could be a secret.
 *
 * @param id a digest of the policy, the source and the key, which is the same on every node
 * @param label the key if it is no secret, else the start of its digest
 */
public record CallerName(String id, String policy, String source, String label) {
    private static final int ID_LENGTH = 32;
    private static final Pattern DIGEST = Pattern.compile("#[0-9a-f]{12,}");

    public static CallerName of(String policy, String source, Identity who) {
        return new CallerName(idOf(policy, source, who.key()), policy, source, who.masked());
    }

    /** Blocks in Redis go by this, so a change to it lifts them. */
    public static String idOf(String policy, String source, String key) {
        return Identity.digest(policy + "\n" + source + "\n" + key).substring(0, ID_LENGTH);
    }

    /** With a digest for an address or a user's name too. */
    public CallerName masked() {
        String digest = DIGEST.matcher(label).matches() ? label : "#" + Identity.digest(label);
        return new CallerName(id, policy, source, digest.substring(0, Identity.MASKED_LENGTH));
    }

    /** For a log. */
    @Override
    public String toString() {
        return source + " " + JsonText.string(label) + " under " + policy;
    }
}
