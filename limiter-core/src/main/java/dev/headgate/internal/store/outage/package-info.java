/** Deadlines, the circuit breaker, decisions in place of Redis, and bringing Redis up to date afterwards. */
@NullMarked
package dev.headgate.internal.store.outage;

import org.jspecify.annotations.NullMarked;
