package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headgate.Permit;
import dev.headgate.RateLimitExceededException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class CoroutinesTest {
    private final Beans beans = new Beans(PublishersTest::policies, Chats.class);
    private final ChatCalls calls = new ChatCalls(beans.get(Chats.class));

    @AfterEach
    void close() {
        beans.close();
        assertThatIllegalStateException().isThrownBy(Permit::current);
    }

    @ParameterizedTest
    @ValueSource(strings = {"returns", "throws", "is cancelled"})
    void aSlotIsHeldUntilTheFunctionEnds(String end) {
        Sinks.One<String> work = Sinks.one();
        Mono<String> call = calls.hold(work.asMono());
        Disposable running = call.onErrorComplete().subscribe();
        assertThatThrownBy(call::block).isInstanceOf(RateLimitExceededException.class);
        switch (end) {
            case "returns" -> work.tryEmitValue("done").orThrow();
            case "throws" -> work.tryEmitError(new IllegalStateException()).orThrow();
            default -> running.dispose();
        }
        assertThat(beans.used("slot", "ann")).isZero();
        assertThat(work.currentSubscriberCount()).isZero();
        assertThat(calls.hold(Mono.just("again")).block()).isEqualTo("again");
    }

    @Test
    void aFunctionPaysOnceHoweverOftenItResumes() {
        calls.nothing().block();
        assertThat(beans.used("daily", "ann")).isOne();
    }

    @Test
    void thePermitIsCurrentOnTheThreadWhereTheFunctionResumes() {
        calls.chat(Mono.just(20L).publishOn(Schedulers.parallel())).block();
        assertThat(beans.used("chat", "ann")).isEqualTo(20);
    }

    @Test
    void aFlowKeepsItsNullsAndItsCollectorsContextAndHasThePermit() {
        assertThat(calls.stream().block()).containsExactly(null, "collector");
        assertThat(beans.used("chat", "ann")).isEqualTo(7);
    }
}
