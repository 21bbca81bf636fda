/** Gives limited methods the request of a WebFlux server, and answers their refusals. */
@NullMarked
package dev.headgate.spring.internal.webflux;

import org.jspecify.annotations.NullMarked;
