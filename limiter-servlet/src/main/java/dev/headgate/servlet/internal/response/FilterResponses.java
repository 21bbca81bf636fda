package dev.headgate.servlet.internal.response;

import dev.headgate.InvalidCostException;
import dev.headgate.Permit;
import dev.headgate.RateLimitExceededException;
import dev.headgate.Usage;
import dev.headgate.servlet.RefusalWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The responses that the filter sends in place of the application's: 429, 503 and 400. */
public final class FilterResponses {
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int MAX_CAUSES = 32;

    /** The headers that describe a body, and so go with the one that is thrown away. */
    private static final Set<String> OF_THE_BODY = Set.of(
            "content-type",
            "content-length",
            "content-encoding",
            "content-language",
            "content-disposition",
            "content-location",
            "content-range",
            "transfer-encoding",
            "etag",
            "last-modified",
            "expires",
            "location");

    private final ProblemBody problems;
    private final RefusalWriter refusals;

    public FilterResponses(ProblemBody problems, @Nullable RefusalWriter custom) {
        this.problems = problems;
        this.refusals = custom == null ? problems : custom;
    }

    public void refuse(
            HttpServletRequest request, HttpServletResponse response, LimitedResponse limited, Permit refused)
            throws IOException {
        writeRefusal(request, response, limited, refused);
        complete(request);
    }

    /** Leaves an async response open. */
    public void writeRefusal(
            HttpServletRequest request, HttpServletResponse response, LimitedResponse limited, Permit refused)
            throws IOException {
        boolean exceeded = refused.limits().stream().anyMatch(Usage::exceeded);
        begin(response, limited, exceeded ? TOO_MANY_REQUESTS : HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        limited.show(refused, response);
        refusals.write(request, response, refused);
    }

    /** Answers for an exception that is, or was caused by, one of the limiter's. False for any other. */
    public boolean answer(
            Exception thrown, HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        boolean ours = writeFor(thrown, request, response, limited);
        if (ours) {
            complete(request);
        }
        return ours;
    }

    /** As {@link #answer}, but leaves an async response open. */
    public boolean writeFor(
            Exception thrown, HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof RateLimitExceededException refusal) {
                writeRefusal(request, response, limited, refusal.permit());
                return true;
            }
            if (cause instanceof InvalidCostException invalid) {
                begin(response, limited, HttpServletResponse.SC_BAD_REQUEST);
                problems.writeBadRequest(response, String.valueOf(invalid.getMessage()));
                return true;
            }
        }
        return false;
    }

    private static void begin(HttpServletResponse response, LimitedResponse limited, int status) {
        if (limited.wasPassedOn()) {
            discardBody(response);
        }
        response.setStatus(status);
        response.setHeader("Cache-Control", "no-store");
    }

    /** Only {@code reset()} undoes {@code getWriter()}, and it takes the headers of earlier filters with it. */
    private static void discardBody(HttpServletResponse response) {
        Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : response.getHeaderNames()) {
            if (!OF_THE_BODY.contains(name.toLowerCase(Locale.ROOT))) {
                kept.put(name, List.copyOf(response.getHeaders(name)));
            }
        }
        response.reset();
        kept.forEach((name, values) -> {
            for (int i = 0; i < values.size(); i++) {
                if (i == 0) {
                    response.setHeader(name, values.get(i));
                } else {
                    response.addHeader(name, values.get(i));
                }
            }
        });
    }

    /** A handler that went async before it was refused will never complete the response. */
    private static void complete(HttpServletRequest request) {
        if (request.isAsyncStarted()) {
            request.getAsyncContext().complete();
        }
    }
}
