package dev.headgate.servlet;

import dev.headgate.Limiter;
import dev.headgate.servlet.internal.admin.AdminRouter;
import dev.headgate.servlet.internal.admin.ServletParameters;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A page and a JSON API for operators: who is being limited and by which rule, the state of Redis, and a caller's usage, with reset, grant, block and override. With Redis it shows all nodes. Map it to a prefix such as {@code /admin/*}, and load it on start-up so that it sees all traffic.
 *
 * <p>It answers 401 unless it has a token or a role, from the constructor or from these init parameters:
 *
 * <ul>
 *   <li>{@code role}: the container's role whose users may use it.
 *   <li>{@code token-env}: the environment variable that holds a bearer token.
 * </ul>
 */
public final class AdminServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final String ROLE = "role";
    private static final String TOKEN_ENV = "token-env";

    private final transient @Nullable Limiter given;
    private final transient @Nullable String givenToken;
    private transient volatile @Nullable AdminRouter router;

    /** A servlet for the limiter of the application's {@link RateLimitFilter}. */
    public AdminServlet() {
        this.given = null;
        this.givenToken = null;
    }

    /** A servlet for this limiter, which its init parameters open. */
    public AdminServlet(Limiter limiter) {
        this.given = Objects.requireNonNull(limiter, "limiter");
        this.givenToken = null;
    }

    /**
     * A servlet for this limiter, open to those who have the bearer token. Make it long and random.
     *
     * @throws IllegalArgumentException if the token is blank
     */
    public AdminServlet(Limiter limiter, String token) {
        if (token.isBlank()) {
            throw new IllegalArgumentException("the admin token is blank");
        }
        this.given = Objects.requireNonNull(limiter, "limiter");
        this.givenToken = token.strip();
    }

    /**
     * Starts watching the limiter.
     *
     * @throws ServletException if an init parameter is wrong, or there is no limiter
     */
    @Override
    public void init() throws ServletException {
        ServletParameters parameters = new ServletParameters(getServletConfig(), ROLE, TOKEN_ENV);
        String variable = parameters.get(TOKEN_ENV);
        if (variable != null && givenToken != null) {
            throw parameters.fault("\"token-env\" conflicts with the token given to the constructor");
        }
        String token = variable == null ? givenToken : System.getenv(variable);
        router = new AdminRouter(
                parameters.limiter(given),
                token == null || token.isBlank() ? null : token.strip(),
                parameters.get(ROLE));
    }

    /** Stops watching the limiter, and leaves it open. */
    @Override
    public void destroy() {
        AdminRouter started = router;
        if (started != null) {
            started.close();
        }
    }

    /** Serves the page at the root of the mapping, and the API under {@code api/}. */
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Objects.requireNonNull(router, "the servlet was not initialised").serve(request, response);
    }
}
