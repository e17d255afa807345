/** The service, the client and the checks that every supported stack must pass. */
@NullMarked
package io.github.rpcresources.stacks;

import org.jspecify.annotations.NullMarked;
