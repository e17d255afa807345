package io.github.rpcresources.benchmarks.control;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import com.google.protobuf.Int64Value;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Spi;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;

/** A Spring app with the admin endpoint open, or a stock one. It answers {@code grpc-port}, {@code http-port}, {@code limit}, {@code stop} and {@code left}. */
public final class ControlledApp implements BindableService {
    static final MethodDescriptor<Empty, Empty> BRIEF = Calls.method("Brief");
    static final MethodDescriptor<Empty, Empty> OVERSPENDING = Calls.method("Overspending");
    static final MethodDescriptor<Empty, Empty> ENDLESS = Calls.method("Endless");
    static final MethodDescriptor<Empty, Empty> SEARCH = Calls.method("Search");
    static final MethodDescriptor<Empty, Empty> WATCHFUL_SEARCH = Calls.method("WatchfulSearch");
    static final MethodDescriptor<Int64Value, Int64Value> ECHO = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(Int64Value.getDefaultInstance()),
                    ProtoUtils.marshaller(Int64Value.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .setFullMethodName(Calls.SERVICE + "/Echo")
            .build();

    static final long MAX_CPU_MILLIS = 50;

    private static final long STEP_NANOS = 100_000;
    private static final int STEPS_PER_SEARCH = 400;
    private static final int STEPS_AT_MOST = 60_000;

    private final @Nullable RpcResources resources;
    private final AtomicLong tasksOwed = new AtomicLong();

    /** For each call that was stopped, its CPU and the time. */
    private final BlockingQueue<String> stops = new LinkedBlockingQueue<>();

    ControlledApp(ObjectProvider<RpcResources> resources) {
        this.resources = resources.getIfAvailable();
    }

    public static void main(String[] arguments) {
        ApplicationContext context = SpringApp.run(
                List.of(ControlledApp.class),
                Map.ofEntries(
                        Map.entry("rpc-resources.enabled", arguments[0]),
                        Map.entry("spring.main.web-application-type", "servlet"),
                        Map.entry("management.endpoints.web.exposure.include", "*"),
                        Map.entry("management.endpoint.rpcresourcesadmin.access", "unrestricted"),
                        Map.entry("logging.level.io.github.rpcresources", "error"),
                        Map.entry("rpc-resources.executor.groups.chores.priority", "normal"),
                        Map.entry("rpc-resources.executor.queue-capacity", 1_000_000),
                        Map.entry("rpc-resources.methods.all.match", Calls.SERVICE + "/*"),
                        Map.entry("rpc-resources.methods.all.on-cancel", "checkpoint"),
                        Map.entry("rpc-resources.methods.capped.match", OVERSPENDING.getFullMethodName()),
                        Map.entry("rpc-resources.methods.capped.max-cpu", MAX_CPU_MILLIS + "ms")));
        ControlledApp app = context.getBean(ControlledApp.class);
        Child.answer(words -> switch (words.get(0)) {
            case "grpc-port" -> SpringApp.grpcPort(context);
            case "http-port" -> SpringApp.httpPort(context);
            case "limit" -> String.valueOf(app.pool().limit());
            case "stop" -> requireNonNull(app.stops.poll(20, TimeUnit.SECONDS), "No call was stopped");
            default -> app.pool().inUse() + " " + app.pool().waiting() + " " + app.tasksOwed;
        });
    }

    private SlotPoolSnapshot pool() {
        return Spi.of(requireNonNull(resources)).figures().serverPool();
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(Calls.SERVICE)
                .addMethod(BRIEF, Calls.handler(this::workAndLeaveATask))
                .addMethod(OVERSPENDING, Calls.handler(this::spinUntilStopped))
                .addMethod(ENDLESS, Calls.handler(this::spinUntilStopped))
                .addMethod(SEARCH, Calls.handler(() -> spin(STEPS_PER_SEARCH, () -> false)))
                .addMethod(WATCHFUL_SEARCH, Calls.handler(() -> spin(STEPS_PER_SEARCH, Context.current()::isCancelled)))
                .addMethod(ECHO, ServerCalls.asyncBidiStreamingCall(responses -> responses))
                .build();
    }

    private void workAndLeaveATask() {
        Cpu.spin(1_000_000);
        tasksOwed.incrementAndGet();
        requireNonNull(resources).executor().group("chores").execute(tasksOwed::decrementAndGet);
    }

    private void spinUntilStopped() {
        long start = Cpu.threadNanos();
        try {
            spin(STEPS_AT_MOST, () -> false);
        } catch (CancellationException e) {
            stops.add((Cpu.threadNanos() - start) + " " + System.nanoTime());
            throw e;
        }
    }

    /** With the starter off, a checkpoint does nothing. */
    private static void spin(int steps, BooleanSupplier givesUp) {
        for (int step = 0; step < steps && !givesUp.getAsBoolean(); step++) {
            Cpu.spin(STEP_NANOS);
            Tasks.checkpoint();
        }
    }
}
