/** Finds what a request must be charged, lets it wait, and ends its permits with its response. */
@NullMarked
package dev.headgate.servlet.internal.filter;

import org.jspecify.annotations.NullMarked;
