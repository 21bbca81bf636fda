/** Reads a request's body for the policies that name it, and gives it to the application unchanged. */
@NullMarked
package dev.headgate.servlet.internal.body;

import org.jspecify.annotations.NullMarked;
