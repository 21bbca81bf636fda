package dev.headgate.spring.test;

import dev.headgate.Limiter;
import dev.headgate.ManualTimeSource;
import dev.headgate.internal.observe.Console;
import java.time.Instant;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/** Starts the limiter afresh before and after each test that has {@link AutoConfigureHeadgate}. */
final class FreshCounters implements TestExecutionListener {
    record Start(Limiter limiter, ManualTimeSource time, Instant instant) {}

    @Override
    public void beforeTestMethod(TestContext test) {
        startAfresh(test);
    }

    /** Listeners then hear the last of a test's calls before the next has begun. */
    @Override
    public void afterTestMethod(TestContext test) {
        startAfresh(test);
    }

    private static void startAfresh(TestContext test) {
        if (TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), AutoConfigureHeadgate.class)
                && test.hasApplicationContext()) {
            Start start = test.getApplicationContext().getBean(Start.class);
            Console.of(start.limiter).startAfresh(start.time, start.instant);
        }
    }
}
