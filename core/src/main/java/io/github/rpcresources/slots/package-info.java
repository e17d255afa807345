/** Slot pools: a limit on concurrent use of something scarce, a priority queue in front of it, and depth figures. */
@NullMarked
package io.github.rpcresources.slots;

import org.jspecify.annotations.NullMarked;
