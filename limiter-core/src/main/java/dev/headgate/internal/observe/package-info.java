/** What metrics and the admin page can see of a limiter. */
@NullMarked
package dev.headgate.internal.observe;

import org.jspecify.annotations.NullMarked;
