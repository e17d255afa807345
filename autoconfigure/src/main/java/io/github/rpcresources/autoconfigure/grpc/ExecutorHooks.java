package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Wiring;
import io.grpc.ServerBuilder;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Gives the batching executor to the builders that a stack makes. It does so before the app's customizers run, so an executor
 * that they set takes its place.
 */
final class ExecutorHooks {
    /** Boot applies this bean ahead of all customizers. Spring gRPC's own starters do so in one of them. */
    private static final List<String> PROVIDERS = List.of(
            "org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider",
            "org.springframework.grpc.autoconfigure.server.GrpcServerExecutorProvider");

    private final GrpcResources grpc;
    private final Wiring wiring;
    private final ApplicationContext context;

    /** Comes before any customizer that has an {@code @Order} or is {@code Ordered}, whatever its number. */
    interface First extends PriorityOrdered {
        @Override
        default int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    ExecutorHooks(GrpcResources grpc, Wiring wiring, ApplicationContext context) {
        this.grpc = grpc;
        this.wiring = wiring;
        this.context = context;
    }

    void offerTo(ServerBuilder<?> server) {
        if (wiring.batchesCalls() && !hasProvider()) {
            server.executor(grpc.batchingExecutor());
        }
    }

    private boolean hasProvider() {
        ClassLoader loader = context.getClassLoader();
        return PROVIDERS.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .anyMatch(name -> context.getBeanProvider(ClassUtils.resolveClassName(name, loader))
                                .getIfAvailable()
                        != null);
    }
}
