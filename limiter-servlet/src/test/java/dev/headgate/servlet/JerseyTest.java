package dev.headgate.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.Limiter;
import dev.headgate.RateLimitExceededException;
import dev.headgate.RateLimited;
import dev.headgate.testing.LogCapture;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.server.ServerProperties;
import org.glassfish.jersey.servlet.ServletContainer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Resource methods that AspectJ's agent has woven, behind the filter. */
@Tag("woven")
class JerseyTest {
    private static final String RULES = """
            policies:
              orders: { match: /plain, key: ip, limit: 1/h }
              chat: { limit: 100 tokens/h, cost: { tokens: 'query:n' } }""";

    @RegisterExtension
    final Site site = new Site();

    @Path("/")
    public static class Orders {
        @GET
        @Path("orders")
        @RateLimited(policy = "orders")
        public String list() {
            return "orders";
        }

        @POST
        @Path("orders")
        @RateLimited(policy = "orders")
        public void upload(InputStream body) {}

        @GET
        @Path("later")
        @RateLimited(policy = "orders")
        public void later(@Suspended AsyncResponse response) {
            response.resume("orders");
        }

        @GET
        @Path("orders/{id}")
        @RateLimited(limit = 1, window = "1h", key = "arg:id")
        public String one(@PathParam("id") String id) {
            return "order";
        }

        @GET
        @Path("chat")
        @RateLimited(policy = "chat")
        public String chat() {
            return "hello";
        }
    }

    public static class CatchAll implements ExceptionMapper<Throwable> {
        @Override
        public Response toResponse(Throwable thrown) {
            return Response.serverError().entity("sorry").build();
        }
    }

    public static class OwnRefusal implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public Response toResponse(RateLimitExceededException refusal) {
            return Response.accepted("queued").build();
        }
    }

    public static class Stamp implements ContainerResponseFilter {
        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) {
            response.getHeaders().add("Stamp", "yes");
        }
    }

    private Site jersey(Class<?>... providers) {
        return site.servlet(
                "/api/*",
                new ServletContainer(new ResourceConfig(Orders.class)
                        .registerClasses(Set.of(providers))
                        .property(ServerProperties.WADL_FEATURE_DISABLE, true)));
    }

    private static List<String> headersButTheDate(Reply reply) {
        return reply.headerLines().stream()
                .filter(line -> !line.startsWith("Date:"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/orders", "/api/later"})
    void aResourceMethodIsRefusedJustAsTheFilterRefuses(String path) throws Exception {
        jersey().start(RULES);

        Reply granted = site.send(path);
        Reply refused = site.send(path, "Origin: null");
        Reply byTheFilter = site.send("/plain", "Origin: null");

        assertThat(granted.body()).isEqualTo("orders");
        assertThat(granted.header("RateLimit")).isEqualTo("\"orders\";r=0;t=3600");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.body()).isEqualTo(byTheFilter.body());
        assertThat(headersButTheDate(refused)).containsExactlyInAnyOrderElementsOf(headersButTheDate(byTheFilter));
    }

    @Test
    void onlyAResourceThatIsNotWovenIsWarnedOf() throws Exception {
        try (LogCapture log = new LogCapture()) {
            jersey(UnwovenResource.class).start(RULES);

            assertThat(site.statuses(2, "/api/unwoven")).containsOnly(200);
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("not woven"))
                    .singleElement()
                    .asString()
                    .contains("UnwovenResource");
        }
    }

    @Test
    void anUploadThatAResourceMethodRefusesGetsItsAnswer() throws Exception {
        jersey().start(RULES).send("/api/orders");

        byte[] body = new byte[16 << 20];
        try (Socket socket = site.open("POST /api/orders", "Content-Length: " + body.length)) {
            socket.getOutputStream().write(body);
            assertThat(Reply.read(socket).json()).containsEntry("status", 429L);
        }
    }

    @Test
    void aCatchAllMapperMakesNo500AndResponseFiltersRun() throws Exception {
        jersey(CatchAll.class, Stamp.class).start(RULES);

        assertThat(site.statuses(2, "/api/orders/1")).containsExactly(200, 429);
        assertThat(site.status("/api/orders/2")).isEqualTo(200);
        assertThat(site.send("/api/orders/2").header("Stamp")).isEqualTo("yes");
        assertThat(site.send("/api/chat?n=many").json()).containsEntry("status", 400L);
    }

    @Test
    void theApplicationsOwnMapperComesFirst() throws Exception {
        jersey(OwnRefusal.class).start(RULES);

        assertThat(site.statuses(2, "/api/orders")).containsExactly(200, 202);
    }

    @Test
    void theApplicationsRefusalWriterWritesTheBody() throws Exception {
        Limiter limiter = site.limiter(RULES);
        jersey().filter(new RateLimitFilter(limiter, (request, response, refused) -> {
                    response.setContentType("text/plain");
                    response.getWriter().print("d\u00e9j\u00e0 vu");
                    response.flushBuffer();
                }))
                .start()
                .send("/api/orders");

        Reply refused = site.send("/api/orders");

        assertThat(refused.body()).isEqualTo("d\u00e9j\u00e0 vu");
        assertThat(refused.header("Content-Type")).isEqualToIgnoringCase("text/plain;charset=ISO-8859-1");
        assertThat(refused.header("Retry-After")).isEqualTo("3600");
    }
}
