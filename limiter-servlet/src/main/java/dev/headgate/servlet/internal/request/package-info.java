/** Reads a request: its client's address, its path, and the other sources of keys. */
@NullMarked
package dev.headgate.servlet.internal.request;

import org.jspecify.annotations.NullMarked;
