package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.RateLimited;
import java.util.ArrayList;
import java.util.List;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import reactor.core.publisher.Mono;

class OtherAspectsTest {
    @Aspect
    @EnableAspectJAutoProxy
    static class Audit {
        final List<String> seen = new ArrayList<>();

        @Around("@annotation(limit)")
        public Object note(ProceedingJoinPoint call, RateLimited limit) throws Throwable {
            seen.add(call.getSignature().getName() + " " + call.getArgs()[0] + " " + limit.limit());
            return call.proceed();
        }
    }

    static class Greeter {
        @RateLimited(limit = 3, window = "day", key = "arg:0")
        public Mono<String> greet(String name) {
            return Mono.just("hello " + name);
        }
    }

    @Test
    void anAspectInsideTheLimitSeesItsOwnCallWhenAPublisherIsSubscribedTo() {
        try (AnnotationConfigApplicationContext context = Contexts.with(Audit.class, Greeter.class)) {
            assertThat(context.getBean(Greeter.class).greet("ann").block()).isEqualTo("hello ann");
            assertThat(context.getBean(Audit.class).seen).containsExactly("greet ann 3");
        }
    }
}
