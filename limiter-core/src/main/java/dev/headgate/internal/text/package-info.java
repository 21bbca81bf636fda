/** Text that people type and text that they are shown. */
@NullMarked
package dev.headgate.internal.text;

import org.jspecify.annotations.NullMarked;
