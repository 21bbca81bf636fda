/** Alerts, and their delivery to webhooks. */
@NullMarked
package dev.headgate.internal.alert;

import org.jspecify.annotations.NullMarked;
