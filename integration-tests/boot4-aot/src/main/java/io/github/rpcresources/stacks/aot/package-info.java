/** A Boot 4 app whose beans are worked out ahead of time. */
@NullMarked
package io.github.rpcresources.stacks.aot;

import org.jspecify.annotations.NullMarked;
