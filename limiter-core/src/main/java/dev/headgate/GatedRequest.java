package dev.headgate;

import static java.util.Objects.requireNonNull;

import dev.headgate.internal.gate.RequestIds;

/**
 * Gives one request of an HTTP client a gate of its own, and gives the caller its permit to settle.
 *
 * <pre>{@code
 * GatedRequest gated = GatedRequest.through(limiter.gate("llm", model).withCost(Cost.of("tokens", 900)));
 * Answer answer = rest.post().header(GatedRequest.HEADER, gated.id()).body(prompt).retrieve().body(Answer.class);
 * gated.permit().settle(Cost.of("tokens", answer.tokens()));
 * }</pre>
 *
 * <p>The id travels in a header, since every client and SDK lets its caller set one. Headgate's interceptor or filter
 * on that client removes it, so the upstream never sees it. Make one for each request. Any thread may use it, and it
 * needs no closing.
 */
public final class GatedRequest {
    /** The name of the header that carries the {@link #id()}. */
    public static final String HEADER = "Headgate-Request";

    private final String id;
    private final RequestIds.Entry entry;

    private GatedRequest(Gate gate) {
        this.entry = new RequestIds.Entry(gate);
        this.id = RequestIds.add(entry);
    }

    /** A request that goes through this gate, in place of the one that its client's interceptor or filter would use. */
    public static GatedRequest through(Gate gate) {
        return new GatedRequest(requireNonNull(gate, "gate"));
    }

    /** The value for {@link #HEADER}. It is valid in this JVM, for as long as this object or that very string is in use. */
    public String id() {
        return id;
    }

    /**
     * The latest attempt's permit, to {@linkplain Permit#settle settle} what it really cost. It is closed for you, and can
     * be settled after a streamed body has ended.
     *
     * @throws IllegalStateException if no attempt has been made with this id
     */
    public Permit permit() {
        return entry.permit()
                .orElseThrow(() -> new IllegalStateException(
                        "no attempt has been made at this request. Send its id() in" + " the header " + HEADER
                                + ", with a client that has Headgate's interceptor or filter"));
    }
}
