package example.woven;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import dev.headgate.Permit;
import dev.headgate.Policy;
import dev.headgate.RateLimited;
import dev.headgate.testing.LogCapture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactiveCases extends Cases {
    @Override
    Policy[] policies() {
        return new Policy[] {
            Policy.named("slot").key("global").limit("1 concurrent").build()
        };
    }

    static class Base {
        @RateLimited(policy = "slot")
        Flux<String> stream(Flux<String> work) {
            return work;
        }

        @RateLimited(limit = 4, window = "day", name = "shared")
        Mono<Permit> permit() {
            Permit assembling = Permit.current();
            return Mono.deferContextual(context -> Mono.just(context.get(Permit.class)))
                    .filter(assembling::equals);
        }

        @RateLimited(limit = 3, window = "day")
        static Mono<String> failing(AtomicInteger runs) {
            runs.incrementAndGet();
            return Mono.<String>error(new IllegalStateException()).subscribeOn(Schedulers.parallel());
        }

        @RateLimited(limit = 3, window = "day")
        Publisher<String> publisher() {
            return Flux.just("a");
        }
    }

    static class Derived extends Base {
        @Override
        @RateLimited(limit = 4, window = "day", name = "shared")
        Mono<Permit> permit() {
            return super.permit().subscribeOn(Schedulers.parallel());
        }
    }

    @Test
    void aFluxHoldsItsSlotFromSubscriptionToCancellation() {
        Base base = new Base();
        Flux<String> endless = base.stream(Flux.never());
        Flux<String> brief = base.stream(Flux.just("a"));
        assertThat(runs(brief::blockLast)).isTrue();
        Disposable running = endless.subscribe();
        assertThat(runs(brief::blockLast)).isFalse();
        running.dispose();
        assertThat(runs(brief::blockLast)).isTrue();
    }

    @Test
    void eachRetryPaysAndRunsTheMethodOnWhicheverThread() {
        AtomicInteger runs = new AtomicInteger();
        assertThat(runs(Base.failing(runs).retry(5)::block)).isFalse();
        assertThat(runs).hasValue(3);
    }

    @Test
    void anOverrideAndItsSuperAreOneCallWithOnePermit() {
        Derived derived = new Derived();
        assertThat(granted(() -> assertThat(derived.permit().block()).isNotNull()))
                .isEqualTo(4);
    }

    @Test
    void aResultThatNothingCanStandInForIsWarnedOf() {
        // What reaches the console is taken for a part of the report.
        Logger headgate = (Logger) LoggerFactory.getLogger("dev.headgate");
        headgate.setAdditive(false);
        try (LogCapture log = new LogCapture()) {
            assertThat(granted(new Base()::publisher)).isEqualTo(3);
            assertThat(log.lines()).singleElement().asString().contains("Base.publisher", "Mono or Flux");
        } finally {
            headgate.setAdditive(true);
        }
    }
}
