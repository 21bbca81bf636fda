/** Limited methods of beans that return a publisher or a Kotlin flow, or that suspend. */
@NullMarked
package dev.headgate.spring.internal.reactive;

import org.jspecify.annotations.NullMarked;
