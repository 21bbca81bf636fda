package dev.headgate.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;
import org.eclipse.jetty.ee10.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.security.Constraint;
import org.eclipse.jetty.security.HashLoginService;
import org.eclipse.jetty.security.SecurityHandler;
import org.eclipse.jetty.security.UserStore;
import org.eclipse.jetty.security.authentication.BasicAuthenticator;
import org.eclipse.jetty.server.ForwardedRequestCustomizer;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.util.security.Password;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty 12. Its two servlet environments have classes of the same names, and no servlet type in common. */
abstract class JettyContainer implements Container {
    private final HttpConfiguration http = new HttpConfiguration();

    @Override
    public void rewriteAddresses() {
        http.addCustomizer(new ForwardedRequestCustomizer());
    }

    static final class Ee10 extends JettyContainer {
        @Override
        public Running start(String contextPath, ServletContainerInitializer application) throws Exception {
            var context = new ServletContextHandler();
            var errors = new ErrorPageErrorHandler();
            errors.addErrorPage(400, 599, ERROR_PAGE);
            context.setErrorHandler(errors);
            context.addServletContainerInitializer(application);
            context.getServletHandler().setDecodeAmbiguousURIs(true);
            context.setSecurityHandler(security());
            return run(contextPath, context);
        }

        @Override
        public Running deploy(String contextPath, Path webapp) throws Exception {
            var context = new WebAppContext();
            context.setBaseResourceAsPath(webapp);
            context.setThrowUnavailableOnStartupException(true);
            return run(contextPath, context);
        }
    }

    static final class Ee11 extends JettyContainer {
        @Override
        public Running start(String contextPath, ServletContainerInitializer application) throws Exception {
            var context = new org.eclipse.jetty.ee11.servlet.ServletContextHandler();
            var errors = new org.eclipse.jetty.ee11.servlet.ErrorPageErrorHandler();
            errors.addErrorPage(400, 599, ERROR_PAGE);
            context.setErrorHandler(errors);
            context.addServletContainerInitializer(application);
            context.getServletHandler().setDecodeAmbiguousURIs(true);
            context.setSecurityHandler(security());
            return run(contextPath, context);
        }

        @Override
        public Running deploy(String contextPath, Path webapp) throws Exception {
            var context = new org.eclipse.jetty.ee11.webapp.WebAppContext();
            context.setBaseResourceAsPath(webapp);
            context.setThrowUnavailableOnStartupException(true);
            return run(contextPath, context);
        }
    }

    /** Only a WAR's context takes constraints through the servlet API. */
    static SecurityHandler security() {
        SecurityHandler.PathMapped security = new SecurityHandler.PathMapped();
        security.put(Site.MEMBERS, Constraint.from(ROLE));
        UserStore users = new UserStore();
        USERS.forEach(user -> users.addUser(user, new Password(user), new String[] {ROLE}));
        HashLoginService logins = new HashLoginService("test");
        logins.setUserStore(users);
        security.setLoginService(logins);
        security.setAuthenticator(new BasicAuthenticator());
        return security;
    }

    Running run(String contextPath, ContextHandler context) throws Exception {
        context.setContextPath(contextPath.isEmpty() ? "/" : contextPath);
        http.setUriCompliance(UriCompliance.UNSAFE);
        http.setRequestHeaderSize(MAX_HEADER_BYTES);
        Server server = new Server(new QueuedThreadPool(THREADS));
        ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
        connector.setHost("127.0.0.1");
        connector.setAcceptQueueSize(BACKLOG);
        server.addConnector(connector);
        server.setHandler(context);
        try {
            server.start();
        } catch (Exception e) {
            server.stop();
            throw e;
        }
        return new Running(connector.getLocalPort(), server::stop);
    }
}
