package dev.headgate.sample.gateway;

import dev.headgate.Limiter;
import dev.headgate.Usage;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/** Reads a call, picks its model, and leaves the most that it could cost where the policy's {@code cost} looks. */
final class Estimator extends HttpFilter {
    /** A call, and the models to try for it in order. The first is the dearest. */
    record Order(ChatRequest chat, List<Model> models) {}

    private static final Duration SHORT_WAIT = Duration.ofMinutes(1);

    private final Limiter limiter;
    private final Models models;

    Estimator(Limiter limiter, Models models) {
        this.limiter = limiter;
        this.models = models;
    }

    static Order order(HttpServletRequest request) {
        return (Order) request.getAttribute("order");
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            if (request.getMethod().equals("POST")) {
                estimate(request);
            }
            chain.doFilter(request, response);
        } catch (ApiError e) {
            e.send(response);
        }
    }

    private void estimate(HttpServletRequest request) throws IOException, ApiError {
        if (!Gateway.isMeteredBy(limiter)) {
            throw new ApiError(
                    503,
                    "not_configured",
                    "The rules need the policies \"upstream\" and \"chat\", with tokens and usd.");
        }
        ChatRequest asked = ChatRequest.read(request);
        Models open = models.openTo(asked);
        // Only advice, since another call may spend it first. The reservation that follows is what holds the budget.
        List<Usage> usage =
                limiter.usage(Gateway.CHAT, request.getUserPrincipal().getName());
        long tokensLeft = least(usage, "tokens", Estimator::withinReach);
        BigDecimal budgetLeft = BigDecimal.valueOf(least(usage, "usd", Estimator::withinReach), 6);
        BigDecimal budgetFree = BigDecimal.valueOf(least(usage, "usd", Usage::remaining), 6);

        ChatRequest withinTokens = asked.cappedTo(call -> call.highestTokens() <= tokensLeft);
        List<Model> chosen = open.within(budgetFree, withinTokens);
        Model dearest = chosen.get(0);
        ChatRequest chat =
                withinTokens.cappedTo(call -> call.highestPrice(dearest).compareTo(budgetLeft) <= 0);

        request.setAttribute("order", new Order(chat, chosen));
        request.setAttribute("estimate", chat.highestCost(dearest));
    }

    /** What is left, and what may soon come back. A short wait is better than an answer that is cut off. */
    private static long withinReach(Usage usage) {
        return usage.window().compareTo(SHORT_WAIT) <= 0
                ? usage.quota()
                : usage.quota() - usage.used() + usage.reserved();
    }

    private static long least(List<Usage> usage, String unit, ToLongFunction<Usage> amount) {
        return usage.stream()
                .filter(each -> each.limit().unit().equals(unit))
                .mapToLong(amount)
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
