/** The CPU ledger: bills each thread's CPU time and allocation to RPC methods, tasks and named scopes. */
@NullMarked
package io.github.rpcresources.cpu;

import org.jspecify.annotations.NullMarked;
