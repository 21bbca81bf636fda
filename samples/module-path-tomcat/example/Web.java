package example;

import dev.headgate.servlet.RateLimitFilter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/**
 * Starts embedded Tomcat with the filter at a limit of two, sends three requests, and stops. It first loads the classes
 * that the arguments name, with which scripts/check-install tries those of the Spring module.
 */
public final class Web {
    private Web() {}

    public static void main(String[] arguments) throws Exception {
        for (String name : arguments) {
            Class.forName(name);
        }
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        context.addServletContainerInitializer(
                (classes, application) -> {
                    var filter = application.addFilter("headgate", new RateLimitFilter());
                    filter.setInitParameter("limit", "2/h");
                    filter.addMappingForUrlPatterns(null, true, "/*");
                    application.addServlet("empty", new Empty()).addMapping("/");
                },
                null);
        tomcat.start();
        try {
            URI home = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/");
            HttpClient client = HttpClient.newHttpClient();
            for (int call = 0; call < 3; call++) {
                HttpResponse<String> response =
                        client.send(HttpRequest.newBuilder(home).build(), HttpResponse.BodyHandlers.ofString());
                System.out.println(switch (response.statusCode()) {
                    case 200 -> "granted";
                    case 429 -> "refused";
                    default -> throw new IllegalStateException(response + ": " + response.body());
                });
            }
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    private static final class Empty extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {}
    }
}
