package dev.headgate.servlet;

import dev.headgate.InvalidRequestException;
import dev.headgate.RateLimitExceededException;
import dev.headgate.servlet.internal.filter.RequestLimiter;
import dev.headgate.servlet.internal.filter.UnwovenResources;
import dev.headgate.servlet.internal.response.BufferedResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Has a Jakarta REST application behind a {@link RateLimitFilter} answer a woven method's refusal as the filter would.
 * Without it the runtime makes a 500 of the exception, which never reaches the filter.
 *
 * <p>Jakarta REST 3.1 and later find it by themselves. Register it only where service loading is turned off. An
 * application's own mapper for {@link RateLimitExceededException} comes first, and one for all exceptions does not.
 */
public final class JakartaRestFeature implements Feature {
    private static final int AFTER_THE_APPLICATIONS = Priorities.USER + 1_000;

    /** Makes the feature. */
    public JakartaRestFeature() {}

    /** Adds the exception mappers and a check for unwoven resources to a server, and nothing to a client. */
    @Override
    public boolean configure(FeatureContext context) {
        if (context.getConfiguration().getRuntimeType() != RuntimeType.SERVER) {
            return false;
        }
        context.register(new Refusals(), AFTER_THE_APPLICATIONS);
        context.register(new InvalidRequests(), AFTER_THE_APPLICATIONS);
        context.register(new UnwovenResources());
        return true;
    }

    private static final class Refusals extends Mapper implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public Response toResponse(RateLimitExceededException refusal) {
            return answer(refusal);
        }
    }

    private static final class InvalidRequests extends Mapper implements ExceptionMapper<InvalidRequestException> {
        @Override
        public Response toResponse(InvalidRequestException invalid) {
            return answer(invalid);
        }
    }

    private abstract static class Mapper {
        @Context
        @Nullable
        HttpServletRequest request;

        @Context
        @Nullable
        HttpServletResponse response;

        /** The headers go straight to the servlet response. The body is the runtime's to send, after its own filters. */
        Response answer(RuntimeException thrown) {
            if (request == null || response == null) {
                throw thrown;
            }
            BufferedResponse held = new BufferedResponse(response);
            try {
                if (!RequestLimiter.writeFor(thrown, request, held)) {
                    throw thrown;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return Response.status(held.getStatus())
                    .type(held.getContentType())
                    .entity(held.bytes())
                    .build();
        }
    }
}
