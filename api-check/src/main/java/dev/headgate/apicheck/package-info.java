/** Records a library's API as Java stubs, and finds the changes that would break a program written against them. */
@NullMarked
package dev.headgate.apicheck;

import org.jspecify.annotations.NullMarked;
