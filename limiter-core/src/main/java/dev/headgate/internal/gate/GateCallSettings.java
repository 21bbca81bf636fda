package dev.headgate.internal.gate;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Call;
import dev.headgate.GateBusyException;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimitExceededException;
import dev.headgate.Retry;
import dev.headgate.internal.api.CallPart;
import dev.headgate.internal.permit.DecidedPermit;
import dev.headgate.internal.policy.Charge;
import dev.headgate.internal.policy.CompiledPolicy;
import dev.headgate.internal.policy.CompiledRules;
import dev.headgate.internal.policy.ResolvedCall;
import dev.headgate.internal.store.SlotIds;
import dev.headgate.internal.store.Step;
import dev.headgate.internal.text.WaitText;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The terms of one call through a gate: what each attempt is charged, and how long it may wait, run and back off. They
 * are read once, on the caller's thread, so a retry needs neither that thread nor its request.
 */
final class GateCallSettings {
    static final long FOREVER = Long.MAX_VALUE;

    final GateContext context;
    final GateOptions options;
    final Retry retry;
    final String policy;

    /** Whether the application makes the request, so that the gate knows only what it is told. */
    final boolean isTask;

    /** The last of the call's charges, or null under a shadow policy, which holds nothing back. */
    private final @Nullable Charge pause;

    private final ResolvedCall resolved;
    private final long start;

    GateCallSettings(GateContext context, CompiledRules rules, Call call, GateOptions options, boolean isTask) {
        CallPart first = API.unwrap(call).get(0);
        CompiledPolicy compiled = rules.compiled(first);
        ResolvedCall limits = ResolvedCall.of(rules, API.unwrap(call), context.isBilling());
        List<Charge> charges = new ArrayList<>(limits.charges());
        this.pause = compiled.policy().mode() == Policy.Mode.ENFORCE ? compiled.pause(first) : null;
        if (pause != null) {
            charges.add(pause);
        }
        this.context = context;
        this.options = options;
        this.retry =
                Objects.requireNonNullElse(options.retry(), compiled.policy().retry());
        this.policy = first.name();
        this.resolved = limits.with(charges, limits.shadows());
        this.start = context.ticker().micros();
        this.isTask = isTask;
        if (options.retry() == null) {
            for (CallPart part : API.unwrap(call)) {
                Retry its = rules.compiled(part).policy().retry();
                if (!its.equals(retry) && !its.equals(Retry.defaults())) {
                    context.warnings.retryIgnored(part.name(), policy);
                }
            }
        }
    }

    /** Asks for an attempt's permit. */
    CompletableFuture<Permit> enter() {
        Duration left = duration(Math.max(0, untilDeadline()));
        ResolvedCall attempt = resolved.with(
                withNewSlots(resolved.charges()),
                resolved.shadows().stream().map(GateCallSettings::withNewSlots).toList());
        return context.enter(attempt, left.compareTo(maxWait()) < 0 ? left : options.maxWait());
    }

    /** The release of an earlier attempt's slot may still be on its way, and must not free this one's. */
    private static List<Charge> withNewSlots(List<Charge> charges) {
        return charges.stream()
                .map(charge -> charge.isSlot()
                        ? charge.with(Step.takeSlot(
                                charge.step().meter(), charge.step().key(), SlotIds.next()))
                        : charge)
                .toList();
    }

    private Duration maxWait() {
        return Objects.requireNonNullElseGet(options.maxWait(), resolved::maxWait);
    }

    long untilDeadline() {
        return retry.deadline()
                .map(deadline -> micros(deadline) - (context.ticker().micros() - start))
                .orElse(FOREVER);
    }

    /** How long an attempt that began now may run. */
    long attemptTime() {
        return Math.min(
                untilDeadline(),
                retry.attemptTimeout().map(GateCallSettings::micros).orElse(FOREVER));
    }

    /** From half to all of a backoff that doubles with each attempt, so that calls which failed together part. */
    long backoffAfter(int attempt) {
        long full = (long) Math.min(
                Math.scalb((double) micros(retry.backoff()), attempt - 1), (double) micros(retry.maxBackoff()));
        return ThreadLocalRandom.current().nextLong(full / 2, full + 1);
    }

    /** Whether a call that was told to pause waits for that, as it would for a backoff or for its turn. */
    boolean waitsOut(long pauseMicros) {
        return pauseMicros <= Math.max(micros(retry.maxBackoff()), micros(maxWait()));
    }

    CompletableFuture<?> pause(long micros) {
        return pause == null ? CompletableFuture.completedFuture(null) : context.pause(pause, (micros + 999) / 1_000);
    }

    /** A grant's charges without the pause, which is no limit of the application's. */
    List<Charge> limitsOf(DecidedPermit grant) {
        return pause == null
                ? grant.charges()
                : grant.charges().subList(0, grant.charges().size() - 1);
    }

    GateBusyException refused(DecidedPermit refusal, @Nullable Throwable cause) {
        Duration wait = refusal.retryAfter().orElse(null);
        for (int i = 0; i < refusal.charges().size(); i++) {
            if (pause != null
                    && wait != null
                    && refusal.charges().get(i).sharesCounterWith(pause)
                    && refusal.reading(i).waitMicros() > 0) {
                return paused(micros(wait), cause);
            }
        }
        String reason = new RateLimitExceededException(refusal).getMessage();
        if (wait != null && options.maxWait() == null && maxWait().isZero()) {
            reason += " (to wait instead, give the policy a queue, or use withMaxWait)";
        }
        return API.gateBusy("the gate " + policy + " is busy: " + reason, false, wait, cause);
    }

    GateBusyException paused(long micros, @Nullable Throwable cause) {
        String message = "the gate " + policy + " is paused at its upstream's request; retry in "
                + WaitText.inWords(duration(micros));
        return API.gateBusy(message, true, duration(micros), cause);
    }

    GateBusyException busy(String reason, @Nullable Throwable cause) {
        return API.gateBusy("the gate " + policy + " is busy: " + reason, false, null, cause);
    }

    static long micros(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    static Duration duration(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS);
    }
}
