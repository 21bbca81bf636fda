package dev.headgate.internal.gate;

import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import dev.headgate.internal.concurrent.Ticker;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An attempt's slots, kept while the body of its response arrives.
 *
 * <p>The first of three things frees them: the body's end, the call's deadline, or the gate's giving the attempt up. The
 * last two cut the body off.
 */
public final class BodyHold {
    private static final long FIRST_CHECK_MICROS = 100_000;

    private final GateContext context;
    private final Permit permit;
    private final AtomicBoolean over = new AtomicBoolean();

    /** Completes with why the body was cut off, or with null if it ended by itself. */
    private final CompletableFuture<@Nullable IOException> ended = new CompletableFuture<>();

    private BodyHold(GateContext context, Permit permit) {
        this.context = context;
        this.permit = permit;
    }

    static BodyHold of(GateAttempt attempt) {
        BodyHold hold = new BodyHold(attempt.settings.context, attempt.keepOpen());
        attempt.onAbort(hold::giveUp);
        long left = attempt.settings.untilDeadline();
        if (left != GateCallSettings.FOREVER) {
            Ticker.Scheduled deadline = hold.context
                    .ticker()
                    .schedule(left, () -> hold.end(new HttpTimeoutException("the call's deadline passed")));
            Futures.onEnd(hold.ended, (why, never) -> deadline.cancel());
        }
        return hold;
    }

    /** The body has ended, has failed or is closed. */
    public void release() {
        end(null);
    }

    /** Cuts the body off, since nobody will read it. */
    public void giveUp() {
        end(new IOException("the attempt was given up"));
    }

    private void end(@Nullable IOException why) {
        permit.close();
        if (over.compareAndSet(false, true)) {
            ended.complete(why);
        }
    }

    /** Adds a way to stop the body if it is cut off. It runs on one of the limiter's threads, and must not block. */
    public void onCutOff(Consumer<IOException> stop) {
        Futures.onEnd(ended, (why, never) -> {
            if (why != null) {
                context.executor().execute(() -> stop.accept(why));
            }
        });
    }

    /** As {@link #onCutOff}, for the deadline alone. The gate closes a blocking client's response that it gives up. */
    public void onDeadline(Runnable stop) {
        onCutOff(why -> {
            if (why instanceof HttpTimeoutException) {
                stop.run();
            }
        });
    }

    /** Why the body was cut off, if it was. */
    public @Nullable IOException cutOff() {
        return ended.getNow(null);
    }

    /** One read from a blocking client's body. */
    public interface Read {
        /** Returns a negative number at the end of the body. */
        long run() throws IOException;
    }

    /** Reads, and frees the slots if that ends the body. A body that was cut off fails, and never seems whole. */
    public long read(Read read) throws IOException {
        failIfCutOff();
        long result = -1;
        try {
            result = read.run();
        } catch (IOException e) {
            failIfCutOff();
            throw e;
        } finally {
            if (result < 0) {
                release();
            }
        }
        failIfCutOff();
        return result;
    }

    private void failIfCutOff() throws IOException {
        IOException why = cutOff();
        if (why != null) {
            throw why;
        }
    }

    /** For a client that tells nobody when a body is abandoned. The checks thin out, so that a forgotten body costs little. */
    public void releaseWhen(BooleanSupplier abandoned) {
        check(abandoned, context.ticker().micros());
    }

    private void check(BooleanSupplier abandoned, long since) {
        if (abandoned.getAsBoolean()) {
            release();
        } else if (!over.get() && !context.isClosed()) {
            long age = context.ticker().micros() - since;
            context.ticker().schedule(Math.max(FIRST_CHECK_MICROS, age / 20), () -> check(abandoned, since));
        }
    }
}
