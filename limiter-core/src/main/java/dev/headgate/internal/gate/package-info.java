/** Calls to an upstream: attempts, retries and pauses. */
@NullMarked
package dev.headgate.internal.gate;

import org.jspecify.annotations.NullMarked;
