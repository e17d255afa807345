/** Background work that shares a pool by priority, keeps to CPU and memory limits, and gives way to RPCs. */
@NullMarked
package io.github.rpcresources.executor;

import org.jspecify.annotations.NullMarked;
