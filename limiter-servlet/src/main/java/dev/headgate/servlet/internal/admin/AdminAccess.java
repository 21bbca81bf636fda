package dev.headgate.servlet.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.internal.response.Rejection;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.MessageDigest;
import java.security.Principal;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who may use the admin API.
 *
 * <p>Wrong tokens are counted here, not by the limiter, so that the way in never depends on Redis, and so that checking
 * the count and the token is one step: an address that is locked out learns nothing, even from the right token.
 */
final class AdminAccess {
    /** No page on another site can send a header of its own without leave, which this servlet never gives. */
    private static final String OWN_HEADER = "X-Headgate-Admin";

    private static final Logger LOG = LoggerFactory.getLogger(AdminServlet.class);
    private static final String TOKEN_HEADER = "X-Headgate-Token";
    private static final String BEARER = "Bearer ";
    private static final int STRONG_TOKEN_LENGTH = 16;
    private static final int MAX_GUESSES = 10;
    private static final long GUESS_WINDOW_MICROS = 60_000_000;
    private static final int MAX_GUESSERS = 10_000;

    private record Guesses(long sinceMicros, int count) {}

    private final byte @Nullable [] token;
    private final @Nullable String role;
    private final LongSupplier clock;
    private final Cache<String, Guesses> guesses = Caffeine.newBuilder()
            .maximumSize(MAX_GUESSERS)
            .executor(Runnable::run)
            .build();

    AdminAccess(@Nullable String token, @Nullable String role, LongSupplier clock) {
        this.token = token == null ? null : token.getBytes(UTF_8);
        this.role = role;
        this.clock = clock;
        if (isClosed()) {
            LOG.warn("The admin servlet has neither a role nor a token, and answers every request with 401");
        } else if (token != null && token.length() < STRONG_TOKEN_LENGTH) {
            LOG.warn("The admin token has fewer than {} characters; use a long random one", STRONG_TOKEN_LENGTH);
        }
    }

    boolean isClosed() {
        return token == null && role == null;
    }

    boolean takesToken() {
        return token != null;
    }

    /** Returns who the operator is, for the log. */
    String admit(HttpServletRequest request, HttpServletResponse response, String address) throws Rejection {
        Principal user = request.getUserPrincipal();
        if (role != null && user != null && request.isUserInRole(role)) {
            if (request.getMethod().equals("POST") && request.getHeader(OWN_HEADER) == null) {
                throw new Rejection(403, "A POST by a signed-in user needs the header " + OWN_HEADER + ": 1.");
            }
            return "the user " + user.getName();
        }
        String sent = tokenIn(request);
        if (token != null && sent != null) {
            byte[] given = sent.strip().getBytes(UTF_8);
            // The time that this takes depends on the length of its first argument alone.
            if (guess(address, MessageDigest.isEqual(given, token), response)) {
                return "the token's holder";
            }
        }
        if (token != null) {
            response.setHeader("WWW-Authenticate", "Bearer realm=\"headgate-admin\"");
            throw new Rejection(401, "The admin token is missing or wrong.");
        }
        if (role == null) {
            throw new Rejection(401, "The admin servlet is closed until it is given a role or a token.");
        }
        throw user == null
                ? new Rejection(401, "Sign in to the application first.")
                : new Rejection(403, "You do not have the role for this page.");
    }

    /** Our own header comes first, since an application's resource server may claim every bearer token for itself. */
    private static @Nullable String tokenIn(HttpServletRequest request) {
        String own = request.getHeader(TOKEN_HEADER);
        String header = request.getHeader("Authorization");
        return own != null || header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? own
                : header.substring(BEARER.length());
    }

    private synchronized boolean guess(String address, boolean right, HttpServletResponse response) throws Rejection {
        long now = clock.getAsLong();
        Guesses made = guesses.getIfPresent(address);
        if (made == null || now - made.sinceMicros >= GUESS_WINDOW_MICROS) {
            made = new Guesses(now, 0);
        }
        if (made.count >= MAX_GUESSES) {
            long seconds = (made.sinceMicros + GUESS_WINDOW_MICROS - now + 999_999) / 1_000_000;
            response.setHeader("Retry-After", Long.toString(seconds));
            throw new Rejection(429, "Too many wrong tokens. Try again in " + seconds + " s.");
        }
        if (!right) {
            guesses.put(address, new Guesses(made.sinceMicros, made.count + 1));
            if (made.count + 1 == MAX_GUESSES) {
                LOG.warn(
                        "{} has sent {} wrong admin tokens, and is locked out for up to a minute",
                        address,
                        MAX_GUESSES);
            }
        }
        return right;
    }

    /** Refuses what a browser says that another site sent, even where the application's CORS filter would let it in. */
    static void checkOrigin(HttpServletRequest request) throws Rejection {
        String site = request.getHeader("Sec-Fetch-Site");
        String origin = request.getHeader("Origin");
        // Browsers send the first only to HTTPS and to the loopback address.
        boolean own = site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
        if (!own) {
            throw new Rejection(403, "The admin API does not answer pages of other origins.");
        }
    }
}
