/** A small shop with one call of each kind that is worth measuring. */
@NullMarked
package io.github.rpcresources.sample;

import org.jspecify.annotations.NullMarked;
