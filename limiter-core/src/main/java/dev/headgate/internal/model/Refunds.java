package dev.headgate.internal.model;

/** The statuses for which a response gets its charge back: either those that are listed, or all the others. */
public final class Refunds {
    public static final Refunds NONE = new Refunds(Statuses.NONE, false);

    private final Statuses listed;
    private final boolean allOthers;

    private Refunds(Statuses listed, boolean allOthers) {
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
        return new Refunds(listed.and(statuses), others);
    }

    /** Whether only the listed statuses count, so that a request is an estimate until its status is known. */
    public boolean countsOnly() {
        return allOthers;
    }

    public boolean isEmpty() {
        return !allOthers && listed.isEmpty();
    }

    public boolean test(int status) {
        return listed.contains(status) != allOthers;
    }
}
