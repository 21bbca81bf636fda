/** Routes and IP addresses. */
@NullMarked
package dev.headgate.internal.http;

import org.jspecify.annotations.NullMarked;
