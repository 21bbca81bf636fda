package dev.headgate.internal.model;

import dev.headgate.internal.text.Numbers;
import dev.headgate.internal.text.Spelling;

/** The day of the month on which monthly windows begin. */
public final class BillingDays {
    private BillingDays() {}

    /** A day of the month as people type it: {@code 31} or {@code 31st}. */
    public static int parse(String text) {
        return check(Numbers.parseInt(Spelling.tidy(text).replaceFirst("(?i)(?<=\\d)(st|nd|rd|th)$", "")));
    }

    public static int check(int day) {
        if (day < 1 || day > 31) {
            throw new IllegalArgumentException("a billing day must be from 1 to 31, not " + day);
        }
        return day;
    }
}
