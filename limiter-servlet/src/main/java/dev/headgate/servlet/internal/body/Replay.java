package dev.headgate.servlet.internal.body;

import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The application's place in a kept body, which all wrappers of the request share. */
final class Replay {
    private final KeptBody body;
    private final List<Runnable> afterDispatch = new ArrayList<>(0);
    private int dispatches;
    private @Nullable ReplayedInput input;
    private @Nullable BufferedReader reader;
    private @Nullable Map<String, List<String>> fields;

    /** What the application has set. A container ignores that once its stream has been taken. */
    @Nullable
    String charsetName;

    Replay(KeptBody body) {
        this.body = body;
    }

    /** An earlier filter's wrapper may have let the body be read many times, so then this does too. */
    ServletInputStream input(HttpServletRequest request) throws IOException {
        if (input == null || (input.isSpent() && body.bytes.ended() && !body.bytes.comeFromTheContainer())) {
            input = new ReplayedInput(body.bytes, request, this::afterDispatch);
            reader = null;
        }
        return input;
    }

    /** With no charset set, a body is in UTF-8 if the limiter has read it so, and else in the servlet API's default. */
    BufferedReader reader(HttpServletRequest request) throws IOException {
        ServletInputStream stream = input(request);
        if (reader == null) {
            String otherwise = body.isTakenByLimiter() ? "UTF-8" : "ISO-8859-1";
            reader = new BufferedReader(new InputStreamReader(
                    stream, Objects.requireNonNullElse(request.getCharacterEncoding(), otherwise)));
        }
        return reader;
    }

    /**
     * The fields of a form that the limiter has taken from the container. They are parameters under any method, so that the
     * application sees what a condition has seen.
     */
    Map<String, List<String>> fields(HttpServletRequest request) {
        if (fields == null && body.isTakenByLimiter() && body.headers.isForm()) {
            fields = body.fieldsForApplication(request.getCharacterEncoding());
        }
        return fields == null ? Map.of() : fields;
    }

    /** A container calls no listener while the dispatch that set it is still running. */
    private void afterDispatch(Runnable task) {
        synchronized (this) {
            if (dispatches > 0) {
                afterDispatch.add(task);
                return;
            }
        }
        task.run();
    }

    synchronized void dispatchBegan() {
        dispatches++;
    }

    void dispatchEnded() {
        List<Runnable> due = List.of();
        synchronized (this) {
            dispatches = Math.max(0, dispatches - 1);
            if (dispatches == 0) {
                due = List.copyOf(afterDispatch);
                afterDispatch.clear();
            }
        }
        due.forEach(Runnable::run);
    }
}
