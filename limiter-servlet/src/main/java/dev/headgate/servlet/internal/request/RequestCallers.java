package dev.headgate.servlet.internal.request;

import dev.headgate.HttpSettings;
import dev.headgate.Limiter;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** Reads a request as the filter would under the rules in force, for a servlet that may have no filter before it. */
public final class RequestCallers {
    private record Parsed(HttpSettings settings, ClientAddress clients) {}

    private final Limiter limiter;
    private volatile @Nullable Parsed latest;

    public RequestCallers(Limiter limiter) {
        this.limiter = limiter;
    }

    @SuppressWarnings("ReferenceEquality") // A reload makes a new instance.
    public RequestCaller callerOf(HttpServletRequest request) {
        HttpSettings settings = limiter.http();
        Parsed parsed = latest;
        if (parsed == null || parsed.settings != settings) {
            parsed = new Parsed(settings, new ClientAddress(settings));
            latest = parsed;
        }
        return new RequestCaller(request, parsed.clients, settings, BodySources.NONE);
    }
}
