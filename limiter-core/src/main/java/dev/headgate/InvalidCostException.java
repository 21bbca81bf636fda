package dev.headgate;

/**
 * Thrown when a {@link Caller} supplies a cost that is not a whole number in range. Nothing has been charged. The
 * servlet filter answers 400 with the message, which names the source and never repeats its value.
 */
public final class InvalidCostException extends InvalidRequestException {
    private static final long serialVersionUID = 1L;

    InvalidCostException(String message) {
        super(400, message);
    }
}
