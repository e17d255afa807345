package io.github.rpcresources.grpc;

import io.github.rpcresources.policy.Priority;
import io.grpc.Metadata;
import io.grpc.ServerCall;

/** The app's own rule for a call's priority. It runs after authentication, in the call's gRPC {@code Context}. */
@FunctionalInterface
public interface PriorityResolver {
    /**
     * Returns the call's priority. It must be quick and must not block. If it throws, {@code configured} is used.
     *
     * @param configured what the method's settings and the priority header give
     */
    Priority resolve(ServerCall<?, ?> call, Metadata headers, Priority configured);
}
