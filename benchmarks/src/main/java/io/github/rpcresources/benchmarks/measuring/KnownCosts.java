package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.Channel;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * A server process whose methods have known costs, and the client that calls them.
 *
 * <p>A method's cost is a number of rounds of arithmetic. On platform threads the truth is the CPU clock, read round
 * every callback, so that it includes sending the answer. Virtual threads have no clock, so there it is the count of
 * rounds.
 */
public final class KnownCosts {
    /** Each method's cost in microseconds, and how often it is called in one cycle of the load. */
    private static final List<Method> METHODS = List.of(
            new Method("Cost20us", 20, 100, false),
            new Method("Cost200us", 200, 40, false),
            new Method("Cost2ms", 2_000, 15, false),
            new Method("Cost20ms", 20_000, 2, false),
            new Method("Cost2msAndSleep10ms", 2_000, 10, true));

    static final MethodDescriptor<Empty, Empty> WARM_UP = Calls.method("WarmUp");

    private KnownCosts() {}

    /** Reads the thread's CPU clock round the two callbacks in which a unary handler does anything. */
    private record Timed(ServerCallHandler<Empty, Empty> handler, LongAdder spent)
            implements ServerCallHandler<Empty, Empty> {
        @Override
        public ServerCall.Listener<Empty> startCall(ServerCall<Empty, Empty> call, Metadata headers) {
            long start = Cpu.threadNanos();
            ServerCall.Listener<Empty> listener = handler.startCall(call, headers);
            spent.add(Cpu.threadNanos() - start);
            return new SimpleForwardingServerCallListener<Empty>(listener) {
                @Override
                public void onHalfClose() {
                    long begin = Cpu.threadNanos();
                    super.onHalfClose();
                    spent.add(Cpu.threadNanos() - begin);
                }
            };
        }
    }

    private record Method(String name, int micros, int callsPerCycle, boolean sleeps) {
        MethodDescriptor<Empty, Empty> descriptor() {
            return Calls.method(name);
        }
    }

    static List<String> names() {
        return METHODS.stream().map(Method::name).toList();
    }

    /** Answers {@code port}, and otherwise gives a {@link Report}. */
    public static void main(String[] arguments) throws Exception {
        boolean virtual = arguments[0].equals("virtual");
        RpcResources resources = RpcResources.builder().build();
        double roundsPerMicro = Cpu.roundsPerMicro();
        List<LongAdder> truth = METHODS.stream().map(method -> new LongAdder()).toList();
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(Calls.SERVICE);
        for (Method method : METHODS) {
            long rounds = (long) (method.micros * roundsPerMicro);
            LongAdder spent = truth.get(METHODS.indexOf(method));
            ServerCallHandler<Empty, Empty> handler = Calls.handler(() -> {
                Cpu.compute(rounds);
                LockSupport.parkNanos(method.sleeps ? 10_000_000 : 0);
                spent.add(virtual ? rounds : 0);
            });
            service.addMethod(method.descriptor(), virtual ? handler : new Timed(handler, spent));
        }
        ServerCallHandler<Empty, Empty> warmUp =
                Calls.handler(() -> Cpu.compute(ThreadLocalRandom.current().nextInt(20_000)));
        service.addMethod(WARM_UP, virtual ? warmUp : new Timed(warmUp, new LongAdder()));
        GrpcResources grpc = GrpcResources.of(resources);
        ServerBuilder<?> builder = Local.server().addService(grpc.instrument(service.build()));
        if (virtual) {
            builder.executor((Executor)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        }
        grpc.install(builder);
        Server server = builder.build().start();
        Child.answer(words -> words.get(0).equals("port") ? server.getPort() : report(resources.snapshot(), truth));
    }

    private static String report(ResourcesSnapshot snapshot, List<LongAdder> truth) {
        List<Double> billed = METHODS.stream()
                .flatMap(method -> snapshot.methods().stream()
                        .filter(row -> row.name().equals(method.descriptor().getFullMethodName())))
                .map(row -> requireNonNull(row.cpuSeconds()))
                .toList();
        return new Report(
                        requireNonNull(snapshot.cpu().processSeconds()),
                        requireNonNull(snapshot.cpu().unexplainedSeconds()),
                        truth.stream().map(LongAdder::doubleValue).toList(),
                        billed)
                .print();
    }

    /** Keeps eight calls in flight, which is more than there are cores, for so many seconds. */
    static void load(Channel channel, int seconds) {
        List<MethodDescriptor<Empty, Empty>> cycle = METHODS.stream()
                .flatMap(method -> Collections.nCopies(method.callsPerCycle, method.descriptor()).stream())
                .toList();
        Calls.closedLoop(channel, () -> cycle.get(ThreadLocalRandom.current().nextInt(cycle.size())), 8, seconds);
    }
}
