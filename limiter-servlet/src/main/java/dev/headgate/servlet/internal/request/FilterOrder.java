package dev.headgate.servlet.internal.request;

import jakarta.servlet.ServletContext;
import java.util.List;
import java.util.stream.Stream;

/** The order of an application's filters, which Jetty, Tomcat and Undertow know and the servlet API does not tell. */
public final class FilterOrder {
    private FilterOrder() {}

    /** The names of the filters that are mapped before this one. None if the container does not tell. */
    public static List<String> before(ServletContext application, String filterName) {
        List<?> jetty = Members.all(application, "getContextHandler", "getServletHandler", "getFilterMappings");
        List<?> tomcat = Members.all(Members.read(Members.read(application, "context"), "context"), "findFilterMaps");
        List<?> undertow = Members.all(application, "getDeployment", "getDeploymentInfo", "getFilterMappings");
        List<String> names = Stream.of(jetty, tomcat, undertow)
                .flatMap(List::stream)
                .map(mapping -> String.valueOf(Members.get(mapping, "getFilterName")))
                .toList();
        return names.subList(0, Math.max(0, names.indexOf(filterName)));
    }
}
