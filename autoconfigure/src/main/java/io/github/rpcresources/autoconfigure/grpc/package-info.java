/** One adapter for each way of running gRPC under Spring Boot. */
@NullMarked
package io.github.rpcresources.autoconfigure.grpc;

import org.jspecify.annotations.NullMarked;
