package dev.headgate.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.headgate.Gate;
import dev.headgate.GatedRequest;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request through a gate, from the interceptor or filter of an HTTP client other than the JDK's. */
public final class AdaptedCall {
    /** How OpenAI's and Anthropic's SDKs number their own retries, from 0. */
    private static final String SDK_RETRY_COUNT = "X-Stainless-Retry-Count";

    private final RequestIds.Entry entry;
    private final Gate gate;
    private final String method;
    private final boolean retriedBySdk;
    private final UploadLengths uploads = new UploadLengths();

    private volatile @Nullable AdaptedAttempt latest;
    private volatile @Nullable IOException cancellation;

    /** One attempt with a blocking client. */
    public interface Send<R extends Closeable> {
        R run(AdaptedAttempt attempt) throws IOException;
    }

    /** The usual gate is asked for only if the headers name no {@link GatedRequest}. */
    public AdaptedCall(String method, Map<String, List<String>> headers, Supplier<Gate> usual) {
        Map<String, List<String>> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        named.putAll(headers);
        List<String> ids = named.getOrDefault(GatedRequest.HEADER, List.of());
        this.entry = ids.isEmpty()
                ? new RequestIds.Entry(requireNonNull(usual.get(), "no gate was chosen for the request"))
                : RequestIds.find(ids.get(ids.size() - 1))
                        .orElseThrow(() -> new IllegalArgumentException("the header " + GatedRequest.HEADER
                                + " is not the id() of a GatedRequest that this JVM still holds"));
        this.gate = Idempotency.isShownBy(method, headers) ? entry.gate.asIdempotent() : entry.gate;
        this.method = method;
        this.retriedBySdk =
                named.getOrDefault(SDK_RETRY_COUNT, List.of()).stream().anyMatch(count -> !count.equals("0"));
    }

    /**
     * Runs the attempts on this thread, and ends as {@link Gate#send} does. An interrupt is an {@link IOException}, and
     * leaves the thread interrupted.
     */
    public <R extends Closeable> R send(Send<R> send, BooleanSupplier cancelled) throws IOException {
        try {
            return gate.call(new AdapterTask.Blocking<R>() {
                @Override
                public R run(Gate.Attempt attempt) throws IOException {
                    return sendOnce(send, (GateAttempt) attempt, cancelled);
                }

                @Override
                public boolean isCancelled() {
                    // A client that the gate has stopped looks as if its caller had cancelled.
                    AdaptedAttempt attempt = latest;
                    return cancelled.getAsBoolean() && (attempt == null || !attempt.isStopped());
                }
            });
        } catch (TimeoutException e) {
            throw new HttpTimeoutException(e.getMessage());
        } catch (CancellationException e) {
            IOException own = cancellation;
            throw own != null ? own : new IOException("the call was cancelled", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted at the " + gate);
        }
    }

    private <R extends Closeable> R sendOnce(Send<R> send, GateAttempt attempt, BooleanSupplier cancelled)
            throws IOException {
        AdaptedAttempt adapted = begin(attempt);
        latest = adapted;
        adapted.blocks();
        try {
            return send.run(adapted);
        } catch (IOException e) {
            if (!adapted.isStopped()
                    && (cancelled.getAsBoolean() || Thread.currentThread().isInterrupted())) {
                cancellation = e;
                throw new CancellationException();
            }
            throw e;
        } finally {
            adapted.returned();
        }
    }

    /** Ends as {@link Gate#callAsync} does. It may wait for a plan resolver before it returns. */
    public <R extends @Nullable Object> CompletableFuture<R> sendAsync(
            Function<AdaptedAttempt, CompletionStage<R>> send) {
        AdapterTask.Async<R> task = attempt -> send.apply(begin((GateAttempt) attempt));
        return gate.callAsync(task);
    }

    /** The gate's own timeout as {@link Gate#send} reports it, or null for any other failure. */
    public static @Nullable HttpTimeoutException asTimeout(Throwable failure) {
        return failure instanceof GateCall.Overdue ? new HttpTimeoutException(failure.getMessage()) : null;
    }

    private AdaptedAttempt begin(GateAttempt attempt) {
        entry.latest = attempt.permit();
        if (retriedBySdk) {
            attempt.settings.context.warnings.sdkRetries(attempt.settings.policy);
        }
        return new AdaptedAttempt(attempt, method, uploads);
    }
}
