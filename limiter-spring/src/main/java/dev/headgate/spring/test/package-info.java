/** Support for an application's own tests. */
@NullMarked
package dev.headgate.spring.test;

import org.jspecify.annotations.NullMarked;
