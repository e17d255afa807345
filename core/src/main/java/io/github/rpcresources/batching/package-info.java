/** Write batching and read-ahead for streaming calls, on the standard gRPC wire. */
@NullMarked
package io.github.rpcresources.batching;

import org.jspecify.annotations.NullMarked;
