package dev.headgate.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;
import java.util.List;

/**
 * All that the tests know of a servlet container. It listens on loopback, lets through every path that it can, and signs
 * in {@link #USERS} by basic authentication. The POM runs the tests once for each, on a class path of its own.
 */
public interface Container {
    /** Tags the tests that run on every container. The others run on Jetty ee10 alone. */
    String EVERY = "every-container";

    /** Tags the tests that need {@link #deploy}. */
    String WEB_XML = "web-xml";

    /** The page to which the container dispatches exceptions and {@code sendError}. */
    String ERROR_PAGE = "/error";

    /** The most threads that it may run requests on. */
    int THREADS = 16;

    int MAX_HEADER_BYTES = 64 * 1024;
    int BACKLOG = 2048;

    /** Each has their name for a password, and the role {@link #ROLE}. */
    List<String> USERS = List.of("ann", "bob");

    String ROLE = "customer";

    static String name() {
        return System.getProperty("container", "jetty-ee10");
    }

    static Container underTest() {
        return switch (name()) {
            case "jetty-ee10" -> new JettyContainer.Ee10();
            case "jetty-ee11" -> new JettyContainer.Ee11();
            case "tomcat-10", "tomcat-11" -> new TomcatContainer();
            case "undertow" -> new UndertowContainer();
            default -> throw new IllegalArgumentException("unknown container " + name());
        };
    }

    /** Starts an application that is put together through the servlet API, or throws what stopped it. */
    Running start(String contextPath, ServletContainerInitializer application) throws Exception;

    /** Has the container take the peer's address from X-Forwarded-For, in its own way and with its defaults. */
    void rewriteAddresses();

    /** Starts an unpacked WAR. */
    Running deploy(String contextPath, Path webapp) throws Exception;

    record Running(int port, AutoCloseable stop) {}
}
