package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ServerBuilder;

/** What every stack's builder customizer does. Admission is not here: it is a bean, ordered after authentication. */
final class ServerBuilders {
    private ServerBuilders() {}

    /** Must follow every other customizer, since the interceptor that is added last runs first. */
    static void track(ServerBuilder<?> builder, GrpcResources grpc) {
        builder.addStreamTracerFactory(grpc.serverTracerFactory());
        builder.intercept(grpc.serverInterceptor());
    }
}
