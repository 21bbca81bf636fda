/**
 * The limiter, its rules and its stores.
 *
 * <p>Redisson, Lettuce, Micrometer and OkHttp are optional, and an application that uses one requires it itself. They are not transitive,
 * since javac would then demand them of every application.
 */
@SuppressWarnings({"module", "requires-automatic"}) // The modules that the exports name are built after this one.
module dev.headgate {
    requires transitive java.net.http;
    requires com.github.benmanes.caffeine;
    requires org.slf4j;
    requires org.snakeyaml.engine;
    requires static com.fasterxml.jackson.annotation;
    requires static io.netty.common;
    requires static io.netty.handler;
    requires static io.netty.resolver;
    requires static io.netty.transport;
    requires static lettuce.core;
    requires static micrometer.core;
    requires static okhttp3;
    requires static okio;
    requires static org.jspecify;
    requires static org.reactivestreams;
    requires static reactor.core;
    requires static redisson;

    exports dev.headgate;
    exports dev.headgate.micrometer;
    exports dev.headgate.okhttp;
    exports dev.headgate.internal.annotation to
            dev.headgate.aspect,
            dev.headgate.servlet,
            dev.headgate.spring;
    exports dev.headgate.internal.api to
            dev.headgate.servlet,
            dev.headgate.spring;
    exports dev.headgate.internal.fleet to
            dev.headgate.servlet;
    exports dev.headgate.internal.gate to
            dev.headgate.spring;
    exports dev.headgate.internal.model to
            dev.headgate.servlet;
    exports dev.headgate.internal.http to
            dev.headgate.servlet,
            dev.headgate.spring;
    exports dev.headgate.internal.observe to
            dev.headgate.servlet,
            dev.headgate.spring;
    exports dev.headgate.internal.reactor to
            dev.headgate.aspect,
            dev.headgate.spring;
    exports dev.headgate.internal.text to
            dev.headgate.servlet;
}
