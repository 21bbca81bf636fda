/** Counters in this JVM, and the algorithms. */
@NullMarked
package dev.headgate.internal.store.memory;

import org.jspecify.annotations.NullMarked;
