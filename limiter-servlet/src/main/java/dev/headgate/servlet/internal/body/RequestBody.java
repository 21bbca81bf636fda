package dev.headgate.servlet.internal.body;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.HttpSettings;
import dev.headgate.InvalidRequestException;
import dev.headgate.internal.model.BodyUse;
import dev.headgate.servlet.internal.request.BodySources;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sources {@code form:} and {@code json:} of one request, for all of its filters and limited methods.
 *
 * <p>The body is taken from the container only where the application will get it from a {@link Replay}: before the
 * request is passed on, or after it was passed on with one. Until a policy asks, this does nothing.
 */
public final class RequestBody implements BodySources {
    private static final Logger LOG = LoggerFactory.getLogger(RequestBody.class);
    private static final AtomicBoolean WARNED_OF_LATE_METHOD = new AtomicBoolean();

    private @Nullable KeptBody kept;
    private @Nullable Replay replay;
    private boolean passedOn;

    @Override
    public @Nullable String formValue(HttpServletRequest request, HttpSettings settings, String name) {
        KeptBody body = require(request, settings, BodyUse.FORM);
        Set<String> values = new HashSet<>(
                body == null ? List.of() : body.form().requireFields().getOrDefault(name, List.of()));
        try {
            Stream.ofNullable(request.getParameterValues(name))
                    .flatMap(Stream::of)
                    .forEach(values::add);
        } catch (RuntimeException malformed) {
            throw API.invalidRequest(400, "The request's parameters cannot be read.");
        }
        if (values.size() > 1) {
            throw API.invalidRequest(400, "The request gives form:" + name + " twice, with different values.");
        }
        return values.isEmpty() ? null : values.iterator().next();
    }

    @Override
    public @Nullable Object jsonValue(HttpServletRequest request, HttpSettings settings, String path) {
        KeptBody body = require(request, settings, BodyUse.JSON);
        if (body == null && BodyHeaders.announceBody(request)) {
            throw cameTooLate();
        }
        JsonBody json = body == null ? null : body.json();
        return json == null ? null : json.value(path);
    }

    private static InvalidRequestException cameTooLate() {
        if (WARNED_OF_LATE_METHOD.compareAndSet(false, true)) {
            LOG.warn(
                    "A request was answered with 503, since json: was read in it and its body had not been kept. The filter keeps"
                            + " bodies for a woven method only from its first call on. To have them kept from the start, put the limit in a"
                            + " policy with no \"match\", name that in @RateLimited, and call the method behind the last rate limit filter");
        }
        return API.invalidRequest(503, "Rate limits cannot be checked at the moment. Try again shortly.");
    }

    /** Null if there is no body for this use, or it is out of reach. Throws if it is in a form that cannot be read. */
    private @Nullable KeptBody require(HttpServletRequest request, HttpSettings settings, BodyUse use) {
        if (!BodyHeaders.announceBody(request)) {
            return null;
        }
        String problem = (kept != null ? kept.headers : new BodyHeaders(request)).whyUnreadable();
        if (problem != null) {
            throw API.invalidRequest(415, problem);
        }
        return keep(request, settings, use);
    }

    private @Nullable KeptBody keep(HttpServletRequest request, HttpSettings settings, BodyUse use) {
        if (use == BodyUse.NONE || (kept == null && (passedOn || !BodyHeaders.announceBody(request)))) {
            return null;
        }
        BodyHeaders headers = kept != null ? kept.headers : new BodyHeaders(request);
        if (headers.whyUnreadable() != null || (use == BodyUse.FORM && !headers.isForm())) {
            return null;
        }
        if (kept == null) {
            kept = new KeptBody(request, headers, (int) settings.maxBodyBytes());
        }
        return kept;
    }

    /** The rest of the body, if a policy needs it and it has yet to arrive. */
    public @Nullable Upload stillComing(HttpServletRequest request, HttpSettings settings, BodyUse use) {
        KeptBody body = keep(request, settings, use);
        return body != null && body.isStillComing()
                ? new Upload(body.bytes, Upload.Bounds.of(request.getServletContext()))
                : null;
    }

    /** Has what the application reads kept, for methods that are limited after that. */
    public void keepFor(HttpServletRequest request, HttpSettings settings, BodyUse use) {
        keep(request, settings, use);
    }

    /** Notes that a filter has the request, and can still wrap it. */
    public void enter() {
        passedOn = false;
    }

    /** The request with its body whole. */
    public HttpServletRequest restore(HttpServletRequest request, HttpServletResponse response) {
        if (kept != null && replay == null) {
            replay = new Replay(kept);
        }
        return replay == null ? request : ReplayedRequest.of(request, response, replay);
    }

    /** As {@link #restore}, for the rest of the chain. {@link #returned} must follow. */
    public HttpServletRequest passOn(HttpServletRequest request, HttpServletResponse response) {
        passedOn = true;
        HttpServletRequest whole = restore(request, response);
        if (replay != null) {
            replay.dispatchBegan();
        }
        return whole;
    }

    /** Notes that the chain has returned. */
    public void returned() {
        if (replay != null) {
            replay.dispatchEnded();
        }
    }
}
