/** The only code that needs Redisson on the class path. */
@NullMarked
package dev.headgate.internal.store.redisson;

import org.jspecify.annotations.NullMarked;
