package dev.headgate;

public interface LimiterListener {
    default void onAlert(dev.headgate.Alert alert) { throw null; }
    default void onAttempt(dev.headgate.LimiterListener.AttemptReport attempt) { throw null; }
    default void onPause(String policy, java.time.Duration length) { throw null; }
    public interface AttemptReport {
        int inFlight();
        dev.headgate.LimiterListener.AttemptReport.Kind kind();
        int number();
        String policy();
        int queued();
        java.util.OptionalInt status();
        java.time.Duration took();
        java.time.Duration waited();
        boolean willRetry();
        public enum Kind {
            SUCCESS,
            THROTTLED,
            TIMEOUT,
            RETRYABLE_ERROR,
            ERROR,
            CANCELLED,
            BUSY;
        }
    }
}
