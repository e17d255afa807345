/** One call, whatever its transport. */
@NullMarked
package io.github.rpcresources.call.internal;

import org.jspecify.annotations.NullMarked;
