/** What the application's listeners are told, and the thread that tells them. */
@NullMarked
package dev.headgate.internal.listener;

import org.jspecify.annotations.NullMarked;
