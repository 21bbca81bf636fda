/**
 * The filter, and the servlets for usage and administration.
 *
 * <p>The servlet API is not demanded at run time, since a container may hold it in a module of another name, as
 * embedded Tomcat does.
 */
@SuppressWarnings("module") // The module that the exports name is built after this one.
module dev.headgate.servlet {
    requires transitive dev.headgate;
    requires com.github.benmanes.caffeine;
    requires org.slf4j;
    requires static com.fasterxml.jackson.core;
    requires static jakarta.servlet;
    requires static jakarta.ws.rs;
    requires static org.apache.tomcat.embed.core;
    requires static org.jspecify;

    exports dev.headgate.servlet;
    exports dev.headgate.servlet.internal.request to
            dev.headgate.spring;
    exports dev.headgate.servlet.internal.response to
            dev.headgate.spring;

    // Jakarta REST injects the fields of JakartaRestFeature's mappers. The feature is listed in META-INF/services
    // alone: with a "provides" clause, Java 17 refuses to start an application that lacks jakarta.ws.rs.
    opens dev.headgate.servlet;
}
