package dev.headgate.servlet.internal.request;

/** What finding a client behind proxies needs of a request, on any kind of server. */
public interface ForwardedRequest {
    boolean hasHeader(String name);

    /** True the first time that it is asked about this topic in the request's application. */
    boolean isFirst(String topic);
}
