/** Limited methods that return a {@code Mono} or {@code Flux}. It is the only code that uses Reactor. */
@NullMarked
package dev.headgate.internal.reactor;

import org.jspecify.annotations.NullMarked;
