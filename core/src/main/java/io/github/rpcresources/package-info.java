/** The way in: {@link io.github.rpcresources.RpcResources} owns the parts and reports on them. */
@NullMarked
package io.github.rpcresources;

import org.jspecify.annotations.NullMarked;
