/** Asks the application's plan resolvers, and keeps their answers. */
@NullMarked
package dev.headgate.internal.resolver;

import org.jspecify.annotations.NullMarked;
