package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;

/** How one end of a stream is configured. */
public enum Setup {
    /** grpc-java as it comes. */
    STOCK,
    /** grpc-java with {@code directExecutor}. */
    DIRECT,
    /** Default executors, and the starter's defaults with batching on: CPU accounting and slots included. */
    OURS,
    /** The starter's defaults, which only measure. */
    MEASURING;

    void apply(ServerBuilder<?> server, ServerServiceDefinition service) {
        if (this == STOCK || this == DIRECT) {
            (this == DIRECT ? server.directExecutor() : server).addService(service);
        } else {
            GrpcResources grpc = wiring();
            grpc.install(server.addService(grpc.instrument(service)));
        }
    }

    void apply(ManagedChannelBuilder<?> channel) {
        if (this == DIRECT) {
            channel.directExecutor();
        } else if (this != STOCK) {
            wiring().install(channel);
        }
    }

    private GrpcResources wiring() {
        return GrpcResources.of(RpcResources.builder()
                .batching(batching -> batching.enabled(this == OURS))
                .build());
    }
}
