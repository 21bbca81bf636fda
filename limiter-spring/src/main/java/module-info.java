/** Applies rate limits to the requests and beans of a Spring Boot application. */
@SuppressWarnings("requires-automatic")
module dev.headgate.spring {
    requires transitive dev.headgate.servlet;
    requires org.slf4j;
    requires spring.aop;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.core;
    requires static com.fasterxml.jackson.annotation;
    requires static jakarta.servlet;
    requires static kotlin.stdlib;
    requires static kotlinx.coroutines.core;
    requires static kotlinx.coroutines.reactive;
    requires static kotlinx.coroutines.reactor;
    requires static lettuce.core;
    requires static micrometer.core;
    requires static org.apache.tomcat.embed.core;
    requires static org.jspecify;
    requires static org.reactivestreams;
    requires static reactor.core;
    requires static redisson;
    requires static spring.boot.actuator;
    requires static spring.boot.health;
    requires static spring.data.redis;
    requires static spring.security.core;
    requires static spring.security.web;
    requires static spring.test;
    requires static spring.web;
    requires static spring.webflux;
    requires static spring.webmvc;
    requires static spring.websocket;

    exports dev.headgate.spring;
    exports dev.headgate.spring.test;

    // Spring makes the configurations and calls their methods, which are not public.
    opens dev.headgate.spring;
    opens dev.headgate.spring.internal.operations;
    opens dev.headgate.spring.test;
    opens dev.headgate.spring.internal.reactive;
    opens dev.headgate.spring.internal.webflux;
    opens dev.headgate.spring.internal.redis;
}
