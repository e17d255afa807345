package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.BytesValue;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.endpoint.RpcResourcesEndpoint;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The server's process, with everything on, and a thread that reads the endpoint and scrapes without pause. */
public final class SoakedServer {
    private final RpcResources resources = RpcResources.builder()
            .cpu(cpu -> cpu.callerHeader("x-caller"))
            .slots(slots -> slots.adaptiveLimit().queueCapacity(8).maxWait(Duration.ofMillis(100)))
            .method(Soak.UNARY.getFullMethodName(), method -> method.limit(3))
            .method(Soak.CHAT.getFullMethodName(), method -> method.limit(2).priority(Priority.LOW))
            .executor(executor -> executor.group(
                    "helpers",
                    group -> group.cpuLimit(CpuLimit.cores(0.3))
                            .memoryLimit(4 << 20)
                            .taskMemory(1 << 20)))
            .batching(batching -> batching.enabled(true))
            .build();
    private final LeakWatch leaks = new LeakWatch();
    private final LongAdder scrapes = new LongAdder();

    private SoakedServer() {}

    public static void main(String[] arguments) throws IOException {
        SoakedServer process = new SoakedServer();
        GrpcResources grpc = GrpcResources.of(process.resources).withPriorityHeader("x-priority");
        ServerBuilder<?> builder = Local.server().addService(grpc.instrument(process.service()));
        grpc.install(builder);
        Server server = builder.build().start();
        process.scrapeForEver();
        Child.answer(words -> words.get(0).equals("port") ? server.getPort() : process.report());
    }

    private ServerServiceDefinition service() {
        return ServerServiceDefinition.builder(Calls.SERVICE)
                .addMethod(Soak.UNARY, ServerCalls.asyncUnaryCall(this::unary))
                .addMethod(Soak.DOWNLOAD, ServerCalls.asyncServerStreamingCall(SoakedServer::download))
                .addMethod(
                        Soak.UPLOAD,
                        ServerCalls.<BytesValue, BytesValue>asyncClientStreamingCall(reply -> new Echo(reply, false)))
                .addMethod(
                        Soak.CHAT,
                        ServerCalls.<BytesValue, BytesValue>asyncBidiStreamingCall(replies -> new Echo(replies, true)))
                .build();
    }

    private void unary(BytesValue request, StreamObserver<BytesValue> reply) {
        sometimesThrow(20);
        Runnable answer = () -> {
            try (CpuScope scope = resources.cpu().open("answer")) {
                Cpu.spin(200_000);
                Tasks.checkpoint();
                reply.onNext(request);
                reply.onCompleted();
            }
        };
        (ThreadLocalRandom.current().nextBoolean() ? resources.executor().group("helpers") : (Executor) Runnable::run)
                .execute(answer);
    }

    private static void download(BytesValue request, StreamObserver<BytesValue> observer) {
        var replies = (ServerCallStreamObserver<BytesValue>) observer;
        AtomicInteger sent = new AtomicInteger();
        replies.setOnCancelHandler(() -> {});
        replies.setOnReadyHandler(() -> {
            while (replies.isReady() && sent.get() < Soak.DOWNLOADED) {
                sometimesThrow(20 * Soak.DOWNLOADED);
                replies.onNext(Soak.message(sent.getAndIncrement()));
                if (sent.get() == Soak.DOWNLOADED) {
                    replies.onCompleted();
                }
            }
        });
    }

    private static void sometimesThrow(int oneIn) {
        if (ThreadLocalRandom.current().nextInt(oneIn) == 0) {
            throw new IllegalStateException("A handler's bug");
        }
    }

    private void scrapeForEver() {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new RpcResourcesMetrics(resources).bindTo(registry);
        RpcResourcesEndpoint endpoint = new RpcResourcesEndpoint(resources);
        var unused = Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(
                        () -> {
                            Figures.check(
                                    !registry.scrape().isEmpty()
                                            && !endpoint.all().isEmpty(),
                                    "A read was empty");
                            scrapes.increment();
                        },
                        0,
                        50,
                        TimeUnit.MILLISECONDS);
    }

    /** The words of {@link SoakSuite.Report}. */
    private String report() {
        long heap = Cpu.liveHeapBytes();
        ResourcesSnapshot all = resources.snapshot();
        SlotPoolSnapshot pool = all.slots().get(0);
        ExecutorSnapshot.Group group = all.executor().groups().get(0);
        long open = all.methods().stream().mapToLong(MethodSnapshot::inFlight).sum()
                + all.cpu().runningCalls().size();
        long held = pool.inUse() + pool.waiting() + group.queued() + group.running() + group.reservedBytes();
        return LongStream.of(
                        all.methods().stream().mapToLong(MethodSnapshot::calls).sum(),
                        pool.waited(),
                        pool.rejected(),
                        scrapes.sum(),
                        open,
                        held,
                        leaks.reports(),
                        heap,
                        ManagementFactory.getThreadMXBean().getThreadCount())
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" "));
    }

    /** Checks the order of a client's messages, and answers each, or only the last. */
    private static final class Echo implements StreamObserver<BytesValue> {
        private final StreamObserver<BytesValue> replies;
        private final boolean each;
        private int received;

        Echo(StreamObserver<BytesValue> replies, boolean each) {
            sometimesThrow(50);
            this.replies = replies;
            this.each = each;
            ((ServerCallStreamObserver<BytesValue>) replies).setOnCancelHandler(() -> {});
        }

        @Override
        public void onNext(BytesValue message) {
            if (Soak.numberOf(message) != received++) {
                replies.onError(Status.DATA_LOSS.asException());
            } else if (each) {
                replies.onNext(message);
            }
        }

        @Override
        public void onError(Throwable cause) {}

        @Override
        public void onCompleted() {
            sometimesThrow(50);
            if (!each) {
                replies.onNext(Soak.message(0));
            }
            replies.onCompleted();
        }
    }
}
