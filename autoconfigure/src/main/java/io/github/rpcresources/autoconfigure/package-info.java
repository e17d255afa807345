/** Makes the app's {@code RpcResources} from its properties, and closes it last. */
@NullMarked
package io.github.rpcresources.autoconfigure;

import org.jspecify.annotations.NullMarked;
