/** The handle on the call that a thread is working for. */
@NullMarked
package io.github.rpcresources.call;

import org.jspecify.annotations.NullMarked;
