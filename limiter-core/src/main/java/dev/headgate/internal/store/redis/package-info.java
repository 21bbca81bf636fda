/** Counters in Redis: their keys, the script, and the batching of its calls. */
@NullMarked
package dev.headgate.internal.store.redis;

import org.jspecify.annotations.NullMarked;
