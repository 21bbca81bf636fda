package dev.headgate.internal.model;

import dev.headgate.internal.text.Spelling;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The statuses for which a response gets its charge back: either those that are listed, or all the others. */
public final class Refunds {
    public static final Refunds NONE = new Refunds(new BitSet(), false);

    private static final Pattern STATUSES = Pattern.compile(
            "(?<from>[1-5]\\d\\d)(?: ?(?:[-\u2013]|\\.\\.) ?(?<to>[1-5]\\d\\d))?|(?<hundreds>[1-5])[xX]{2}");

    private final BitSet listed;
    private final boolean allOthers;

    private Refunds(BitSet listed, boolean allOthers) {
        this.listed = listed;
        this.allOthers = allOthers;
    }

    /** These refunds, and on these statuses too. */
    public Refunds on(String... statuses) {
        return with(statuses, false);
    }

    /** Refunds on all but the statuses listed so far and these. */
    public Refunds except(String... statuses) {
        if (statuses.length == 0) {
            throw new IllegalArgumentException("with no status, nothing would count; list some, such as 401");
        }
        return with(statuses, true);
    }

    private Refunds with(String[] statuses, boolean others) {
        if (!listed.isEmpty() && others != allOthers) {
            throw new IllegalArgumentException("both \"refund-on\" and \"count-only\" are given; keep one");
        }
        BitSet all = (BitSet) listed.clone();
        for (String typed : statuses) {
            add(all, typed);
        }
        return new Refunds(all, others);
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

    /** Whether only the listed statuses count, so that a request is an estimate until its status is known. */
    public boolean countsOnly() {
        return allOthers;
    }

    public boolean isEmpty() {
        return !allOthers && listed.isEmpty();
    }

    public boolean test(int status) {
        return (status >= 0 && listed.get(status)) != allOthers;
    }
}
