package io.github.rpcresources.benchmarks.streams;

import com.google.common.util.concurrent.MoreExecutors;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.ApplicationContext;

/** The server's process. It answers {@code port}, {@code counts}, and {@code cpu} with the nanoseconds it has used. */
public final class StreamServer {
    private StreamServer() {}

    public static void main(String[] arguments) throws IOException {
        Setup setup = Setup.parse(arguments);
        if (setup.spring()) {
            serveInSpring(setup);
        } else {
            serveBare(setup);
        }
    }

    private static void serveInSpring(Setup setup) {
        List<Class<?>> beans = switch (setup.threads()) {
            case DEFAULT -> List.of(StreamService.class);
            case DIRECT -> List.of(StreamService.class, Direct.class);
            case POOL_OF_FOUR -> List.of(StreamService.class, PoolOfFour.class);
        };
        ApplicationContext app = SpringApp.run(beans, setup.properties());
        answer(SpringApp.grpcPort(app), Instruments.of(setup, app, "server"));
    }

    private static void serveBare(Setup setup) throws IOException {
        ServerBuilder<?> builder = Local.server();
        ServerServiceDefinition service = new StreamService().bindService();
        RpcResources resources = Instruments.bare(setup);
        if (resources == null) {
            builder.addService(service);
        } else {
            GrpcResources grpc = GrpcResources.of(resources);
            if (setup.batches()) {
                builder.executor(grpc.batchingExecutor());
            }
            grpc.install(builder.addService(grpc.instrument(service)));
        }
        answer(builder.build().start().getPort(), Instruments.of(setup, resources));
    }

    private static void answer(int port, Supplier<Counts> counts) {
        Child.answer(words -> switch (words.get(0)) {
            case "port" -> port;
            case "counts" -> counts.get().line();
            case "cpu" -> Cpu.processNanos();
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        });
    }

    static final class Direct implements GrpcServerExecutorProvider {
        /** grpc-java knows this instance, and treats it as {@code directExecutor()} on the builder. */
        @Override
        public Executor getExecutor() {
            return MoreExecutors.directExecutor();
        }
    }

    static final class PoolOfFour implements GrpcServerExecutorProvider {
        private final Executor pool = Executors.newFixedThreadPool(4);

        @Override
        public Executor getExecutor() {
            return pool;
        }
    }
}
