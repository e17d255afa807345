package io.github.rpcresources.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import org.jspecify.annotations.Nullable;

/**
 * The app's own rule for who makes a call, in place of the caller header. It runs after authentication, in the call's
 * gRPC {@code Context}.
 */
@FunctionalInterface
public interface CallerResolver {
    /**
     * Returns the caller's name, or null if it has none. It must be quick and must not block. If it throws, the call has
     * no name.
     */
    @Nullable
    String resolve(ServerCall<?, ?> call, Metadata headers);
}
