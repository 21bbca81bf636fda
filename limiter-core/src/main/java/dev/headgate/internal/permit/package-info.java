/** Sends charges to the store, and makes its answers into permits that can be settled. */
@NullMarked
package dev.headgate.internal.permit;

import org.jspecify.annotations.NullMarked;
