/** Turns a call into charges: finds its caller, plan, limits and cost under each policy. */
@NullMarked
package dev.headgate.internal.policy;

import org.jspecify.annotations.NullMarked;
