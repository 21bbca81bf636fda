/** Clocks, timers, threads and futures. */
@NullMarked
package dev.headgate.internal.concurrent;

import org.jspecify.annotations.NullMarked;
