/** Reads rules from a file, from overrides and from code, and watches the file. */
@NullMarked
package dev.headgate.internal.config;

import org.jspecify.annotations.NullMarked;
