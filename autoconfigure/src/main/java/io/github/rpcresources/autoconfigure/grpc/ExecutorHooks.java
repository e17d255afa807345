package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.autoconfigure.compat.BuilderExecutors;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.Wiring.ServerExecutor;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Gives the batching executor to the builders that a stack makes, and notes which executor each server ends up with.
 *
 * <p>An app's own executor stays its own. Ours is set before the app's customizers run, so one that they set takes its place.
 * It is not set where a bean provides one, or where the builder is seen to have one already.
 */
final class ExecutorHooks implements ApplicationListener<ContextRefreshedEvent> {
    /** Boot applies this bean ahead of all customizers. Spring gRPC's own starters do so in one of them. */
    private static final List<String> PROVIDERS = List.of(
            "org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider",
            "org.springframework.grpc.autoconfigure.server.GrpcServerExecutorProvider");

    private final GrpcResources grpc;
    private final Wiring wiring;
    private final ApplicationContext context;
    private final @Nullable BuilderExecutors executors;

    /** The builders that other customizers may still change. Those of a server that is restarted are not kept. */
    private final Queue<ServerBuilder<?>> unfinished = new ConcurrentLinkedQueue<>();

    private volatile boolean started;

    /** Comes before any customizer that has an {@code @Order} or is {@code Ordered}, whatever its number. */
    interface First extends PriorityOrdered {
        @Override
        default int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    ExecutorHooks(GrpcResources grpc, Spi spi, ApplicationContext context) {
        this.grpc = grpc;
        this.wiring = spi.wiring();
        this.context = context;
        if (wiring.batchesCalls()) {
            spi.advice().add(Topic.RUNNING, BuilderExecutors.PROBE);
        }
        this.executors = wiring.batchesCalls() ? BuilderExecutors.PROBE.found() : null;
    }

    void offerTo(ServerBuilder<?> server) {
        if (hasProvider()) {
            wiring.noteServerExecutor(ServerExecutor.OWN);
        } else if (wiring.batchesCalls()) {
            if (executors == null || executors.executorOf(server) == null) {
                server.executor(grpc.batchingExecutor());
            }
            if (!started) {
                unfinished.add(server);
            }
        }
    }

    void offerTo(ManagedChannelBuilder<?> channel) {
        if (wiring.batchesCalls() && (executors == null || executors.executorOf(channel) == null)) {
            channel.executor(grpc.batchingExecutor());
        }
    }

    private boolean hasProvider() {
        ClassLoader loader = context.getClassLoader();
        return PROVIDERS.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .map(name -> context.getBeanProvider(ClassUtils.resolveClassName(name, loader)))
                .anyMatch(beans -> beans.stream().findAny().isPresent());
    }

    /** Servers are built before this event. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            started = true;
            unfinished.forEach(this::noteExecutorOf);
            unfinished.clear();
        }
    }

    private void noteExecutorOf(ServerBuilder<?> server) {
        if (executors == null || !executors.knows(server)) {
            return;
        }
        var executor = executors.executorOf(server);
        if (executors.hasCallExecutor(server)) {
            wiring.noteServerExecutor(ServerExecutor.PER_CALL);
        } else if (executor == null) {
            wiring.noteServerExecutor(ServerExecutor.DEFAULT);
        } else {
            wiring.noteServerExecutor(
                    executor.equals(grpc.batchingExecutor()) ? ServerExecutor.BATCHING : ServerExecutor.OWN);
        }
    }
}
