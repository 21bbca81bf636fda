/** Alerts, and their delivery to listeners and webhooks. */
@NullMarked
package dev.headgate.internal.alert;

import org.jspecify.annotations.NullMarked;
