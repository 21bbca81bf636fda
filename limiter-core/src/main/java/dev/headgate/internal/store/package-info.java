/** What a store is asked and what it answers. No store knows policies, plans or the API. */
@NullMarked
package dev.headgate.internal.store;

import org.jspecify.annotations.NullMarked;
