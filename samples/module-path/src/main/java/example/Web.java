package example;

import dev.headgate.servlet.AdminServlet;
import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.DispatcherType;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Starts Jetty with the filter at a limit of two, asks for the admin page three times, and stops. Set ADMIN_TOKEN. */
public final class Web {
    private Web() {}

    public static void main(String[] arguments) throws Exception {
        ServletContextHandler context = new ServletContextHandler();
        context.addFilter(RateLimitFilter.class, "/*", EnumSet.of(DispatcherType.REQUEST))
                .setInitParameter("limit", "2/h");
        context.addServlet(AdminServlet.class, "/admin/*").setInitParameter("token-env", "ADMIN_TOKEN");
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(context);
        server.start();
        try {
            HttpRequest page = HttpRequest.newBuilder(server.getURI().resolve("/admin/"))
                    .header("Authorization", "Bearer " + System.getenv("ADMIN_TOKEN"))
                    .build();
            HttpClient client = HttpClient.newHttpClient();
            for (int call = 0; call < 3; call++) {
                HttpResponse<String> response = client.send(page, HttpResponse.BodyHandlers.ofString());
                if (response.statusCode() == 429) {
                    System.out.println("refused");
                } else if (response.statusCode() == 200 && response.body().contains("<html")) {
                    System.out.println("granted");
                } else {
                    throw new IllegalStateException(response + ": " + response.body());
                }
            }
        } finally {
            server.stop();
        }
    }
}
