/** What the filter, the aspect and Spring share to apply {@code @RateLimited}. */
@NullMarked
package dev.headgate.internal.annotation;

import org.jspecify.annotations.NullMarked;
