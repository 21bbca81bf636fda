/** What every node knows beside counters: blocks, overrides and the other nodes. */
@NullMarked
package dev.headgate.internal.fleet;

import org.jspecify.annotations.NullMarked;
