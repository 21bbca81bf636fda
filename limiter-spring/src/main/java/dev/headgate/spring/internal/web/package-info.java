/** What Spring MVC and WebFlux share. */
@NullMarked
package dev.headgate.spring.internal.web;

import org.jspecify.annotations.NullMarked;
