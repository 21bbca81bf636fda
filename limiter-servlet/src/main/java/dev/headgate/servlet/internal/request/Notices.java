package dev.headgate.servlet.internal.request;

import jakarta.servlet.ServletContext;

/** Remembers what an application has been told, so that it hears each thing once, whatever its filters and reloads. */
public final class Notices {
    private static final String PREFIX = Notices.class.getName() + ".";

    private Notices() {}

    /** True the first time that it is asked about this topic in this application. */
    public static boolean isFirst(ServletContext application, String topic) {
        String name = PREFIX + topic;
        if (application.getAttribute(name) != null) {
            return false;
        }
        synchronized (Notices.class) {
            boolean first = application.getAttribute(name) == null;
            application.setAttribute(name, true);
            return first;
        }
    }
}
