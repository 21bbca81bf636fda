package dev.headgate.servlet.internal.response;

import dev.headgate.Permit;
import jakarta.servlet.http.HttpServletResponse;

/** What the filter's own answers need to know of the response that they replace. */
public interface LimitedResponse {
    /** Whether anything after the filter has had the chance to begin a response. */
    boolean wasPassedOn();

    /** Makes a decision part of what the headers say. */
    void show(Permit decision, HttpServletResponse target);

    /** Ends the request's permits with the response's status, though the request itself may stay open. */
    void answered();
}
