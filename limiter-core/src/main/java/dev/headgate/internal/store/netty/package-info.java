/** What the two Redis clients need for running on Netty. */
@NullMarked
package dev.headgate.internal.store.netty;

import org.jspecify.annotations.NullMarked;
