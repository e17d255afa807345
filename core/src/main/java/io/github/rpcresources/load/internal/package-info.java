/** Works out how loaded the server is, for the balancers of its clients. */
@NullMarked
package io.github.rpcresources.load.internal;

import org.jspecify.annotations.NullMarked;
