/** Checks, through faults on real servers, that what stays charged is what the calls cost. Run by scripts/soak. */
@NullMarked
package dev.headgate.bench.soak;

import org.jspecify.annotations.NullMarked;
