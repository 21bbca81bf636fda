package dev.headgate;

public final class InvalidCostException extends IllegalArgumentException {
    InvalidCostException() {}
}
