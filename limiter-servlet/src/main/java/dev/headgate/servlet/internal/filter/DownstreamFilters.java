package dev.headgate.servlet.internal.filter;

import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a request has other filters still to pass. An async dispatch skips those that are not mapped for it,
 * and one of them may be the application's access control.
 *
 * <p>The servlet API tells neither the order of filters nor their dispatcher types, only their paths. A filter is known
 * to be in front if its class is on the stack, and any other may be behind: every doubt is settled that way. The stack is
 * read once for each combination of filters.
 */
final class DownstreamFilters {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFilter.class);
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);

    /** Containers add these themselves, and they act only on a request with an {@code Upgrade} header. */
    static final Pattern WEBSOCKET_FILTER = Pattern.compile("org\\.apache\\.tomcat\\.websocket\\.server\\.WsFilter"
            + "|org\\.eclipse\\.jetty\\.ee\\d+\\.websocket\\.servlet\\.WebSocketUpgradeFilter"
            + "|io\\.undertow\\.websockets\\.jsr\\.JsrWebSocketFilter");

    private static final Set<String> FILTER_METHODS = Set.of("doFilter", "doFilterInternal");

    private record Mapped(String name, String className) {}

    private final Map<List<Mapped>, Boolean> known = new ConcurrentHashMap<>();
    private final Map<List<Mapped>, Boolean> skipped = new ConcurrentHashMap<>();

    /** Call it on the thread of the request's first dispatch. */
    boolean mayExist(HttpServletRequest request) {
        return known.computeIfAbsent(
                filtersOf(request),
                filters -> warnOfAnyOffTheStack(
                        filters,
                        "Requests that wait will block their threads, since resuming them could skip the filters {}. If those are mapped for ASYNC or come first, set the init parameter \"suspend\" to \"always\"."));
    }

    /** Whether the dispatch that has resumed a request after its body has left out a filter. Call it on that thread. */
    boolean wereSkipped(HttpServletRequest request) {
        return skipped.computeIfAbsent(
                filtersOf(request),
                filters -> warnOfAnyOffTheStack(
                        filters,
                        "A request whose body came late went on without the filters {}, so what they keep in thread-locals was missing. Map them for ASYNC. Until then, bodies are read on their threads."));
    }

    private static List<Mapped> filtersOf(HttpServletRequest request) {
        List<Mapped> filters = new ArrayList<>();
        String path = request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
        HttpServletMapping servlet = request.getHttpServletMapping();
        for (FilterRegistration filter :
                request.getServletContext().getFilterRegistrations().values()) {
            if (filter.getUrlPatternMappings().stream().anyMatch(pattern -> covers(pattern, path))
                    || filter.getServletNameMappings().stream()
                            .anyMatch(name ->
                                    name.equals("*") || servlet == null || name.equals(servlet.getServletName()))) {
                filters.add(new Mapped(filter.getName(), String.valueOf(filter.getClassName())));
            }
        }
        return filters;
    }

    /** Containers differ on odd paths and on the pattern {@code /}, so this errs towards a match. */
    private static boolean covers(String pattern, String path) {
        if (pattern.startsWith("*")) {
            return path.contains(pattern.substring(1));
        }
        return path.contains(pattern.endsWith("/*") ? pattern.substring(0, pattern.length() - 2) : pattern);
    }

    private static boolean warnOfAnyOffTheStack(List<Mapped> filters, String warning) {
        List<StackFrame> frames = STACK.walk(stack -> stack.toList());
        List<String> behind = filters.stream()
                .filter(filter -> !WEBSOCKET_FILTER.matcher(filter.className()).matches())
                .filter(filter -> !allInFront(filter.className(), filters, frames))
                .map(Mapped::name)
                .toList();
        if (!behind.isEmpty()) {
            LOG.warn(warning, behind);
        }
        return !behind.isEmpty();
    }

    /** Of a class that is not ours, one instance can have any number of frames. */
    private static boolean allInFront(String className, List<Mapped> filters, List<StackFrame> frames) {
        long registered = filters.stream()
                .filter(filter -> filter.className().equals(className))
                .count();
        long running = frames.stream()
                .filter(frame ->
                        frame.getClassName().equals(className) && FILTER_METHODS.contains(frame.getMethodName()))
                .count();
        return running >= registered && (registered == 1 || className.equals(RateLimitFilter.class.getName()));
    }
}
