package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A set of HTTP statuses, as people write them: {@code 401}, {@code 5xx} or {@code 500-504}. Immutable. */
public final class Statuses {
    public static final Statuses NONE = new Statuses(new BitSet());

    private static final Pattern STATUSES = Pattern.compile(
            "(?<from>[1-5]\\d\\d)(?: ?(?:[-\u2013]|\\.\\.) ?(?<to>[1-5]\\d\\d))?|(?<hundreds>[1-5])[xX]{2}");

    private final BitSet listed;

    private Statuses(BitSet listed) {
        this.listed = listed;
    }

    /** These statuses, and more. */
    public Statuses and(String... statuses) {
        BitSet all = (BitSet) listed.clone();
        for (String typed : statuses) {
            add(all, typed);
        }
        return new Statuses(all);
    }

    private static void add(BitSet all, String typed) {
        Matcher parts = STATUSES.matcher(Spelling.tidy(typed));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    Spelling.quote(typed) + " is no status from 100 to 599; write, for example, 401, 5xx or 500-504");
        }
        if (parts.group("hundreds") != null) {
            int from = 100 * Integer.parseInt(parts.group("hundreds"));
            all.set(from, from + 100);
            return;
        }
        int from = Integer.parseInt(parts.group("from"));
        int to = parts.group("to") == null ? from : Integer.parseInt(parts.group("to"));
        if (to < from) {
            throw new IllegalArgumentException(
                    Spelling.quote(typed) + " runs backwards; did you mean \"" + to + "-" + from + "\"?");
        }
        all.set(from, to + 1);
    }

    public boolean isEmpty() {
        return listed.isEmpty();
    }

    public boolean contains(int status) {
        return status >= 0 && listed.get(status);
    }

    public IntStream stream() {
        return listed.stream();
    }
}
