/** Priorities, and the rules that match RPC methods to settings. */
@NullMarked
package io.github.rpcresources.policy;

import org.jspecify.annotations.NullMarked;
