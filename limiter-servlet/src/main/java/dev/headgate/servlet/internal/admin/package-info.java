/** The admin page, its API, and customers' own usage. */
@NullMarked
package dev.headgate.servlet.internal.admin;

import org.jspecify.annotations.NullMarked;
