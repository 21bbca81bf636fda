package dev.headgate.internal.model;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Which calls a policy applies to: those for which all of {@code when} hold, and none of {@code unless}. */
public record Conditions(List<Condition> when, List<Condition> unless) {
    public static final Conditions NONE = new Conditions(List.of(), List.of());

    private static final int MAX = 100;

    public Conditions {
        when = List.copyOf(when);
        unless = List.copyOf(unless);
        if (when.size() + unless.size() > MAX) {
            throw new IllegalArgumentException("a policy cannot have more than " + MAX + " conditions");
        }
    }

    public Conditions andWhen(String... more) {
        return new Conditions(plus(when, more), unless);
    }

    public Conditions andUnless(String... more) {
        return new Conditions(when, plus(unless, more));
    }

    private static List<Condition> plus(List<Condition> some, String... more) {
        return Stream.concat(some.stream(), Arrays.stream(more).map(ConditionParser::parse))
                .toList();
    }

    public boolean isEmpty() {
        return when.isEmpty() && unless.isEmpty();
    }

    public Stream<Condition> all() {
        return Stream.concat(when.stream(), unless.stream());
    }
}
