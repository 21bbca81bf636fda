/** The only code that uses Lettuce. */
@NullMarked
package dev.headgate.internal.store.lettuce;

import org.jspecify.annotations.NullMarked;
