package dev.headgate.servlet.internal.response;

import java.util.Collection;

/** The headers of a response, on any kind of server. */
public interface ResponseFields {
    void set(String name, String value);

    boolean has(String name);

    Collection<String> lines(String name);
}
