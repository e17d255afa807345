/** How many slots a pool has. Internal: it may change in any release. */
@NullMarked
package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.NullMarked;
