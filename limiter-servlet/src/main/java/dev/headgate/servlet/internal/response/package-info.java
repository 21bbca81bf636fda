/** Writes rate limit headers, refusals and JSON. */
@NullMarked
package dev.headgate.servlet.internal.response;

import org.jspecify.annotations.NullMarked;
