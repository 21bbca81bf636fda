/** Answers that need no call to Redis: leases and remembered refusals. */
@NullMarked
package dev.headgate.internal.store.tier;

import org.jspecify.annotations.NullMarked;
