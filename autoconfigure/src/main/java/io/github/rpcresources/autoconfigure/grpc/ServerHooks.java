package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Wiring;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;

/**
 * What every stack's hooks do, and the note that they ran.
 *
 * <p>Admission is not here: it is a global interceptor, after authentication. One with no order ties with it, and ties go
 * by the order of the bean definitions. That is why the server adapters are the last auto-configurations,
 * but for LogNet's, which has a {@link LogNetOrderCheck}.
 */
record ServerHooks(String stack, GrpcResources grpc, Wiring wiring) {

    /** Must follow every other customizer, since the interceptor that is added last runs first. */
    void track(ServerBuilder<?> builder) {
        builder.addStreamTracerFactory(grpc.serverTracerFactory());
        builder.intercept(grpc.serverInterceptor());
        wiring.noteGrpcStack(stack);
    }

    ServerServiceDefinition instrument(ServerServiceDefinition service) {
        wiring.noteGrpcStack(stack);
        return grpc.instrument(service);
    }
}
