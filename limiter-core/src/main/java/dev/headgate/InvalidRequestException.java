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

    /** The HTTP status: 400, or 413 for a body that is too large, or 415 for one in a form that cannot be read. */
    public int status() {
        return status;
    }
}
