/** Puts a limiter together, and leads a call through its parts. */
@NullMarked
package dev.headgate.internal.engine;

import org.jspecify.annotations.NullMarked;
