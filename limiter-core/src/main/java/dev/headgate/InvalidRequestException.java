package dev.headgate;

/**
 * Thrown when a policy cannot read what it needs from a {@link Caller}: a key that it requires is missing, or a body or
 * a cost is not valid. Nothing has been charged. The servlet filter answers with the {@link #status()} and the message,
 * which names the source and never repeats its value.
 */
public sealed class InvalidRequestException extends IllegalArgumentException permits InvalidCostException {
    private static final long serialVersionUID = 1L;

    private final int status;

    InvalidRequestException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** The HTTP status: 400 or, for a body, 408 if it is too slow, 413 if it is too large, 415 if it is in a form that cannot be read, and 503 if it could not be kept. */
    public int status() {
        return status;
    }
}
