package dev.headgate.internal.queue;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.Call;
import dev.headgate.Cost;
import dev.headgate.Limiter;
import dev.headgate.LimiterBuilder;
import dev.headgate.ManualTimeSource;
import dev.headgate.Permit;
import dev.headgate.internal.concurrent.Futures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A limiter on a manual clock, and a log of who was answered what, at which millisecond. */
final class QueueRig implements AutoCloseable {
    final ManualTimeSource time = new ManualTimeSource(Instant.EPOCH);
    final Limiter limiter;
    final List<String> log = new ArrayList<>();
    final List<String> served = new ArrayList<>();

    QueueRig(String policies) {
        this(policies, builder -> builder);
    }

    QueueRig(String policies, UnaryOperator<LimiterBuilder> more) {
        limiter = more.apply(Limiter.builder().timeSource(time).shutdownTimeout(Duration.ZERO))
                .build();
        limiter.replaceRules("rules", "policies:\n" + policies.indent(2));
    }

    static Call tokens(Call call, long tokens) {
        return call.withEstimate(Cost.of("tokens", tokens));
    }

    CompletableFuture<Permit> call(String name, Call call) {
        CompletableFuture<Permit> result = limiter.acquireAsync(call);
        Futures.onSuccess(result, permit -> {
            log.add(name + (permit.granted() ? " " : " refused ") + time.millis());
            if (permit.granted()) {
                served.add(name);
            }
        });
        return result;
    }

    /** Makes calls whose permits are closed at once. */
    void send(int count, String name, Call call) {
        send(count, name, call, 0);
    }

    void send(int count, String name, Call call, long holdMillis) {
        for (int i = 0; i < count; i++) {
            Futures.onSuccess(call(name, call), permit -> after(holdMillis, permit::close));
        }
    }

    void after(long millis, Runnable task) {
        API.unwrap(time).schedule(millis * 1_000, task);
    }

    void advance(long millis) {
        time.advance(Duration.ofMillis(millis));
    }

    long count(String name) {
        return served.stream().filter(name::equals).count();
    }

    String order() {
        return String.join("", served);
    }

    @Override
    public void close() {
        limiter.close();
    }
}
