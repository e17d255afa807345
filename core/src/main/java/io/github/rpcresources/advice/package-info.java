/** Findings drawn from the figures, each with its evidence and what to change. */
@NullMarked
package io.github.rpcresources.advice;

import org.jspecify.annotations.NullMarked;
