/** A gate for OkHttp's calls, for applications that have OkHttp 4.12 or 5. */
@NullMarked
package dev.headgate.okhttp;

import org.jspecify.annotations.NullMarked;
