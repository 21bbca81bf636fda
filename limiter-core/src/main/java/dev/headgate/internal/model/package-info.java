/** What rules are made of: limits, windows, units, sources and keys. */
@NullMarked
package dev.headgate.internal.model;

import org.jspecify.annotations.NullMarked;
