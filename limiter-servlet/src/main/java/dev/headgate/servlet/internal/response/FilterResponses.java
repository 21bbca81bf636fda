package dev.headgate.servlet.internal.response;

import dev.headgate.InvalidRequestException;
import dev.headgate.Permit;
import dev.headgate.RateLimitExceededException;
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

/** The responses that the filter sends in place of the application's: 429, 503, and those to a request that is not valid. */
public final class FilterResponses {
    /** Marks a request whose refusal a framework is to send. */
    private static final String LEFT_OPEN = FilterResponses.class.getName() + ".leftOpen";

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

    /** Answers, and sees to the end of the request, async or not. */
    public void refuse(
            HttpServletRequest request, HttpServletResponse response, LimitedResponse limited, Permit refused)
            throws IOException {
        HttpServletResponse target = measuring(request, response);
        writeRefusal(request, target, limited, refused);
        end(request, target, limited);
    }

    private void writeRefusal(
            HttpServletRequest request, HttpServletResponse response, LimitedResponse limited, Permit refused)
            throws IOException {
        begin(response, limited, ProblemJson.statusOf(refused));
        limited.show(refused, response);
        refusals.write(request, response, refused);
    }

    /** Answers for an exception that is, or was caused by, one of the limiter's. False for any other. */
    public boolean answer(
            Exception thrown, HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        HttpServletResponse target = measuring(request, response);
        boolean ours = write(thrown, request, target, limited);
        if (ours) {
            end(request, target, limited);
        }
        return ours;
    }

    /** As {@link #answer}, but leaves the response open for a framework to send. */
    public boolean writeFor(
            Exception thrown, HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        boolean ours = write(thrown, request, response, limited);
        if (ours) {
            request.setAttribute(LEFT_OPEN, true);
        }
        return ours;
    }

    /** Sees to the end of a request whose refusal a framework has sent from {@link #writeFor}, if this is one. */
    public static void afterChain(HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        if (request.getAttribute(LEFT_OPEN) != null && !request.isAsyncStarted()) {
            request.removeAttribute(LEFT_OPEN);
            CorsWarning.check(request, response);
            if (response.isCommitted() || response.containsHeader("Content-Length")) {
                discardRequestBody(request, response, limited);
            }
        }
    }

    private boolean write(
            Exception thrown, HttpServletRequest request, HttpServletResponse response, LimitedResponse limited)
            throws IOException {
        RuntimeException ours = LimiterExceptions.in(thrown);
        if (ours instanceof RateLimitExceededException refusal) {
            writeRefusal(request, response, limited, refusal.permit());
        } else if (ours instanceof InvalidRequestException invalid) {
            begin(response, limited, invalid.status());
            problems.writeInvalid(response, String.valueOf(invalid.getMessage()));
        }
        return ours != null;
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

    /** A refusal that is sent while the request stays open needs a length, or its client cannot tell that it is whole. */
    private static HttpServletResponse measuring(HttpServletRequest request, HttpServletResponse response) {
        return BodyDiscards.concern(request) ? new MeasuredResponse(response) : response;
    }

    private static void end(HttpServletRequest request, HttpServletResponse target, LimitedResponse limited)
            throws IOException {
        CorsWarning.check(request, target);
        boolean discarding = target instanceof MeasuredResponse measured
                && measured.send()
                && discardRequestBody(request, measured.original(), limited);
        // A handler that went async before it was refused will never complete the response.
        if (!discarding && request.isAsyncStarted()) {
            request.getAsyncContext().complete();
        }
    }

    private static boolean discardRequestBody(
            HttpServletRequest request, HttpServletResponse response, LimitedResponse limited) throws IOException {
        if (!BodyDiscards.concern(request)) {
            return false;
        }
        limited.answered();
        return BodyDiscards.of(request.getServletContext()).begin(request, response);
    }
}
