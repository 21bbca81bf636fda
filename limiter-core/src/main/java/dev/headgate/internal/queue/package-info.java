/** Calls that wait for their turn, or are slowed down. */
@NullMarked
package dev.headgate.internal.queue;

import org.jspecify.annotations.NullMarked;
