package dev.headgate.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.authenticator.BasicAuthenticator;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.RemoteIpValve;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.apache.tomcat.util.descriptor.web.LoginConfig;
import org.apache.tomcat.util.modeler.Registry;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Tomcat 10.1 or 11, whichever is on the class path. */
final class TomcatContainer implements Container {
    static {
        Registry.disableRegistry();
    }

    private final Tomcat tomcat = new Tomcat();
    private final Path base;

    TomcatContainer() {
        try {
            base = Files.createTempDirectory("tomcat");
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
        // Tomcat would keep the first folder in this property, and make it again at every start.
        System.setProperty("catalina.home", base.toString());
        tomcat.setBaseDir(base.toString());
    }

    @Override
    public void rewriteAddresses() {
        tomcat.getEngine().getPipeline().addValve(new RemoteIpValve());
    }

    @Override
    public Running start(String contextPath, ServletContainerInitializer application) throws Exception {
        Context context = tomcat.addContext(contextPath, null);
        ErrorPage errors = new ErrorPage();
        errors.setLocation(ERROR_PAGE);
        context.addErrorPage(errors);
        context.addServletContainerInitializer(application, null);
        for (String user : USERS) {
            tomcat.addUser(user, user);
            tomcat.addRole(user, ROLE);
        }
        context.setLoginConfig(new LoginConfig("BASIC", "test", null, null));
        context.getPipeline().addValve(new BasicAuthenticator());
        return run(context);
    }

    @Override
    public Running deploy(String contextPath, Path webapp) throws Exception {
        tomcat.setAddDefaultWebXmlToWebapp(false);
        Context context = tomcat.addWebapp(contextPath, webapp.toString());
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        context.setContainerSciFilter("jetty");
        Tomcat.addServlet(context, "default", new DefaultServlet());
        context.addServletMappingDecoded("/", "default");
        return run(context);
    }

    private Running run(Context context) throws Exception {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setAllowBackslash(true);
        connector.setEncodedSolidusHandling("decode");
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxThreads", Integer.toString(THREADS));
        connector.setProperty("acceptCount", Integer.toString(BACKLOG));
        connector.setProperty("maxHttpRequestHeaderSize", Integer.toString(MAX_HEADER_BYTES));
        tomcat.setConnector(connector);

        // A filter that cannot start leaves its application stopped and the server running. Only the log says why.
        Exception failure = new IllegalStateException("The application did not start");
        Logger log = Logger.getLogger(context.getLogName());
        log.setFilter(event -> {
            if (event.getThrown() != null) {
                failure.addSuppressed(event.getThrown());
            }
            return true;
        });
        tomcat.start();
        log.setFilter(null);
        if (!context.getState().isAvailable()) {
            stop();
            throw failure;
        }
        return new Running(connector.getLocalPort(), this::stop);
    }

    private void stop() throws Exception {
        tomcat.stop();
        tomcat.destroy();
        ExpandWar.delete(base.toFile());
    }
}
