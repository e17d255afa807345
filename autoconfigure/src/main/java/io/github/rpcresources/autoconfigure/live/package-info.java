/** Changing settings while the app runs. */
@NullMarked
package io.github.rpcresources.autoconfigure.live;

import org.jspecify.annotations.NullMarked;
