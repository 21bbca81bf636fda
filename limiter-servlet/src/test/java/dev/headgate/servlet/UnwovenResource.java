package dev.headgate.servlet;

import dev.headgate.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** Outside what the agent is told to weave. */
@Path("unwoven")
public class UnwovenResource {
    @GET
    @RateLimited(limit = 1, window = "1h")
    public String get() {
        return "unlimited";
    }
}
