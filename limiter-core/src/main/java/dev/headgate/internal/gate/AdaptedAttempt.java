package dev.headgate.internal.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headgate.internal.concurrent.Futures;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One attempt of an {@link AdaptedCall}: what an adapter tells the gate of it, and hears from the gate. */
public final class AdaptedAttempt {
    /** How much of an error's body is read before the caller gets it. */
    public static final int MAX_ERROR_BYTES = ErrorBody.MAX_BYTES;

    /** Far longer than a client takes to return once it is interrupted or cancelled. */
    private static final long STOP_MICROS = 5_000_000;

    private final GateAttempt attempt;
    private final GateWarnings warnings;
    private final String policy;
    private final String method;
    private final UploadLengths uploads;
    private final CompletableFuture<Boolean> returned = new CompletableFuture<>();
    private volatile boolean stopped;

    AdaptedAttempt(GateAttempt attempt, String method, UploadLengths uploads) {
        this.attempt = attempt;
        this.warnings = attempt.settings.context.warnings;
        this.policy = attempt.settings.policy;
        this.method = method;
        this.uploads = uploads;
    }

    /** Reports the head of the response. True if it is an error, whose body is to be {@linkplain #errorBody reported}. */
    public boolean answered(int status, Map<String, List<String>> headers) {
        attempt.answered(status, headers);
        return status >= FailedAttempt.FIRST_ERROR_STATUS;
    }

    /** Reports an error's body, or its start. */
    public void errorBody(byte[] body) {
        attempt.errorBody(new String(body, 0, Math.min(body.length, MAX_ERROR_BYTES), UTF_8));
    }

    /** Keeps the slots after the response has been returned. */
    public BodyHold holdForBody() {
        return BodyHold.of(attempt);
    }

    /** Counts the bytes of a request's body that may not come whole a second time. */
    public UploadLengths.Tally tallyUpload() {
        return uploads.next(() -> warnings.fluxSentAgain(policy, method));
    }

    /** Says that the request's body can be written only once. */
    public void bodyIsOneShot() {
        attempt.forbidRetry(failure -> !failure.neverConnected(), () -> warnings.oneShotBody(policy, method));
    }

    /** Says that {@linkplain #whenStopped stopping} this attempt ends the client's whole call. */
    public void stopIsFinal() {
        attempt.forbidRetry(
                failure -> failure.exception().orElse(null) instanceof GateCall.Overdue,
                () -> warnings.timeoutIsFinal(policy));
    }

    /** Says that the client sent the request again by itself, after this status. */
    public void repeatedByClient(int status) {
        warnings.clientRepeated(policy, status);
    }

    /** Says that only the first attempt reaches the interceptors after the gate's. */
    public void laterInterceptorsRunOnce() {
        if (attempt.number() > 1) {
            warnings.interceptorsSkipped(policy);
        }
    }

    /** Adds a way to stop a blocking client that has not returned when the attempt's time is up. It must not block. */
    public void whenStopped(Runnable stop) {
        attempt.onAbort(() -> {
            if (!returned.isDone()) {
                stopped = true;
                stop.run();
            }
        });
    }

    /** The attempt runs on its caller's thread, until it has {@link #returned}. */
    void blocks() {
        GateContext context = attempt.settings.context;
        whenStopped(() -> {
            CompletableFuture<Boolean> late = context.sleep(STOP_MICROS);
            Futures.onSuccess(returned, now -> late.complete(true));
            Futures.onSuccess(late, now -> {
                if (!returned.isDone() && !context.isClosed()) {
                    warnings.interruptIgnored(policy);
                }
            });
        });
    }

    void returned() {
        returned.complete(true);
    }

    boolean isStopped() {
        return stopped;
    }
}
