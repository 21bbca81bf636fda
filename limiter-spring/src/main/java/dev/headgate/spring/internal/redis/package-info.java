/** Counters in the Redis of Spring Data. */
@NullMarked
package dev.headgate.spring.internal.redis;

import org.jspecify.annotations.NullMarked;
