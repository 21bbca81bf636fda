package dev.headgate;

public final class RulesException extends IllegalArgumentException {
    RulesException() {}
}
