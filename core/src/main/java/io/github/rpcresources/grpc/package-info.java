/** Interceptors and tracers: the only place where the parts meet a call. */
@NullMarked
package io.github.rpcresources.grpc;

import org.jspecify.annotations.NullMarked;
