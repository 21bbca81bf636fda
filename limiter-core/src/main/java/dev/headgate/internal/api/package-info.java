/** What the API's types wrap, and the bridge that unwraps them. */
@NullMarked
package dev.headgate.internal.api;

import org.jspecify.annotations.NullMarked;
