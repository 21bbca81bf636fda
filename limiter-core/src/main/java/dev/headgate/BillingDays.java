package dev.headgate;

/** The day of the month on which monthly windows begin. */
final class BillingDays {
    private BillingDays() {}

    /** A day of the month as people type it: {@code 31} or {@code 31st}. */
    static int parse(String text) {
        return check(Numbers.parseInt(Spelling.tidy(text).replaceFirst("(?i)(?<=\\d)(st|nd|rd|th)$", "")));
    }

    static int check(int day) {
        if (day < 1 || day > 31) {
            throw new IllegalArgumentException("a billing day must be from 1 to 31, not " + day);
        }
        return day;
    }
}
