/** Health, the Actuator endpoint and the admin page. */
@NullMarked
package dev.headgate.spring.internal.operations;

import org.jspecify.annotations.NullMarked;
