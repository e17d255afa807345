package io.github.rpcresources.benchmarks.background;

import com.google.protobuf.Empty;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A server process that also does background work, with default slot settings. It answers {@code port}, {@code start}
 * with {@code none}, {@code plain} or {@code ours}, and {@code done} with the nanoseconds of background work finished.
 */
public final class SharedServer {
    static final MethodDescriptor<Empty, Empty> QUICK = Calls.method("Quick");
    static final MethodDescriptor<Empty, Empty> HEAVY = Calls.method("Heavy");

    private static final int TASKS = 8;

    private final RpcResources resources = RpcResources.builder()
            .executor(executor -> executor.group("background", group -> group.priority(Priority.BACKGROUND)))
            .build();
    private final Executor plain = Executors.newFixedThreadPool(TASKS);
    private @Nullable Load load;

    private SharedServer() {}

    public static void main(String[] arguments) throws IOException {
        SharedServer process = new SharedServer();
        GrpcResources grpc = GrpcResources.of(process.resources);
        ServerBuilder<?> builder = Local.server()
                .addService(grpc.instrument(ServerServiceDefinition.builder(Calls.SERVICE)
                        .addMethod(QUICK, Calls.handler(() -> Cpu.spin(200_000)))
                        .addMethod(HEAVY, Calls.handler(() -> Cpu.spin(2_000_000)))
                        .build()));
        grpc.install(builder);
        Server server = builder.build().start();
        Child.answer(words -> switch (words.get(0)) {
            case "port" -> server.getPort();
            case "start" -> process.start(words.get(1));
            default -> process.load == null ? 0 : process.load.used();
        });
    }

    private String start(String pool) {
        if (load != null) {
            load.close();
        }
        load = Load.longTasks(
                pool.equals("ours") ? resources.executor().group("background") : plain,
                pool.equals("none") ? 0 : TASKS,
                () -> Cpu.spin(20_000));
        return pool;
    }
}
