package dev.headgate;

public enum Algorithm {
    TOKEN_BUCKET,
    LEAKY_BUCKET,
    FIXED_WINDOW,
    SLIDING_LOG,
    SLIDING_WINDOW;
}
