package io.github.rpcresources.benchmarks.overload;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotOptions;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;

/**
 * The server's process, behind no limiter ({@code stock}), {@code netflix} or {@code ours}. It answers
 * {@code serve WORK} with the port of a new server and limiter, and {@code footprint} with its live heap in MB and its
 * thread count.
 */
public final class FloodedServer {
    static final MethodDescriptor<Empty, Empty> CRITICAL = Calls.method("Critical");
    static final MethodDescriptor<Empty, Empty> LOW = Calls.method("Low");

    private final String limiter;
    private final Semaphore resource = new Semaphore(8, true);
    private @Nullable Server server;
    private @Nullable RpcResources resources;

    private FloodedServer(String limiter) {
        this.limiter = limiter;
    }

    public static void main(String[] arguments) {

        LogManager.getLogManager().reset(); // A flooded stock server logs every late answer.
        FloodedServer process = new FloodedServer(arguments[0]);
        Child.answer(words -> words.get(0).equals("serve")
                ? process.serve(words.get(1))
                : Cpu.liveHeapBytes() / 1e6 + " "
                        + ManagementFactory.getThreadMXBean().getThreadCount());
    }

    private int serve(String work) throws IOException {
        if (server != null) {
            server.shutdownNow();
        }
        if (resources != null) {
            resources.close();
        }
        ServerCallHandler<Empty, Empty> handler = Calls.handler(() -> handle(work));
        var service = ServerServiceDefinition.builder(Calls.SERVICE)
                .addMethod(CRITICAL, handler)
                .addMethod(LOW, handler)
                .build();
        ServerBuilder<?> builder = Local.server();
        if (limiter.equals("ours")) {
            resources = RpcResources.builder()
                    .slots(SlotOptions::adaptiveLimit)
                    .method(CRITICAL.getFullMethodName(), method -> method.priority(Priority.CRITICAL))
                    .method(LOW.getFullMethodName(), method -> method.priority(Priority.LOW))
                    .build();
            GrpcResources grpc = GrpcResources.of(resources);
            grpc.install(builder.addService(grpc.instrument(service)));
        } else {
            builder.addService(
                    limiter.equals("netflix") ? ServerInterceptors.intercept(service, new NetflixLimiter()) : service);
        }
        server = builder.build().start();
        return server.getPort();
    }

    private void handle(String work) {
        if (!work.equals("resource")) {
            Cpu.spin(work.equals("cpu") ? 2_000_000 : 20_000);
        }
        if (!work.equals("cpu")) {
            // Like a pool of eight connections to a database that takes 10 ms, or less for the warm-up.
            resource.acquireUninterruptibly();
            Uninterruptibles.sleepUninterruptibly(work.equals("resource") ? 10 : 3, TimeUnit.MILLISECONDS);
            resource.release();
        }
    }
}
