/** Lets callers' caps hold for a fleet. */
@NullMarked
package io.github.rpcresources.autoconfigure.caps;

import org.jspecify.annotations.NullMarked;
