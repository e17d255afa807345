package io.github.rpcresources.benchmarks.soak;

import com.google.protobuf.BytesValue;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.springframework.context.ApplicationContext;
import reactor.core.publisher.Mono;

/**
 * The server's process: a Spring app with everything on. It answers {@code grpc-port}, {@code http-port}, {@code report}
 * and {@code features}.
 */
public final class SoakedServer implements BindableService {
    private static final String PROPERTIES =
            """
        spring.main.web-application-type=servlet
        logging.level.root=off
        management.endpoints.web.exposure.include=*
        management.endpoint.rpcresourcesadmin.access=unrestricted
        rpc-resources.cpu.caller-header=x-caller
        rpc-resources.slots.limit=adaptive
        rpc-resources.slots.queue-capacity=8
        rpc-resources.slots.max-wait=100ms
        rpc-resources.slots.priority-header=x-priority
        rpc-resources.slots.propagate-priority=x-priority
        rpc-resources.slots.propagate-caller=x-caller
        rpc-resources.slots.fair-share=true
        rpc-resources.slots.pace-streams=true
        rpc-resources.http.admission=true
        rpc-resources.routes.events.match=/events
        rpc-resources.routes.events.limit=2
        rpc-resources.methods.unary.match=benchmarks.Work/Unary
        rpc-resources.methods.unary.limit=3
        rpc-resources.methods.unary.max-cpu=40ms
        rpc-resources.methods.chat.match=benchmarks.Work/Chat
        rpc-resources.methods.chat.limit=2
        rpc-resources.methods.chat.priority=low
        rpc-resources.methods.download.match=benchmarks.Work/Download
        rpc-resources.methods.download.timeout=400ms
        rpc-resources.executor.groups.helpers.cpu-limit=0.3
        rpc-resources.executor.groups.helpers.memory-limit=4MB
        rpc-resources.executor.groups.helpers.task-memory=1MB
        rpc-resources.batching.enabled=true
        rpc-resources.batching.calls=true
        rpc-resources.streams.backpressure=true
        rpc-resources.streams.memory-limit=8MB
        rpc-resources.streams.stall-timeout=%dms
        rpc-resources.callers.cpu-capped.match=%s
        rpc-resources.callers.cpu-capped.cpu-limit=0.01
        rpc-resources.callers.rate-capped.match=%s
        rpc-resources.callers.rate-capped.calls-per-second=200
        rpc-resources.metrics.callers=20
        rpc-resources.load-reports.enabled=true
        """.formatted(Soak.STALL_TIMEOUT_MILLIS, Soak.CPU_CAPPED_CALLER, Soak.RATE_CAPPED_CALLER);

    private final RpcResources resources;

    SoakedServer(RpcResources resources) {
        this.resources = resources;
    }

    public static void main(String[] arguments) {
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE); // Where the leak watch listens.
        ApplicationContext app = SpringApp.run(
                List.of(
                        SoakedServer.class,
                        SoakedRoutes.class,
                        SoakedExports.class,
                        SoakedRelay.class,
                        SoakedJob.class,
                        FeatureCounts.class),
                PROPERTIES
                        .lines()
                        .map(line -> line.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
        var leaks = new LeakWatch();
        Child.answer(words -> switch (words.get(0)) {
            case "grpc-port" -> SpringApp.grpcPort(app);
            case "http-port" -> SpringApp.httpPort(app);
            case "features" ->
                FeatureCounts.toLine(app.getBean(FeatureCounts.class).read());
            default -> app.getBean(SoakedServer.class).report(leaks);
        });
    }

    @Override
    public ServerServiceDefinition bindService() {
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
        Random random = ThreadLocalRandom.current();
        int steps = random.nextInt(40) == 0 ? 1000 : 1; // Now and then a runaway, for its budget to stop.
        Runnable answer = () -> {
            for (int step = 0; step < steps; step++) {
                Cpu.spin(200_000);
                Tasks.checkpoint();
            }
            try (CpuScope scope = resources.cpu().open("answer")) {
                reply.onNext(request);
                reply.onCompleted();
            }
        };
        switch (random.nextInt(3)) {
            case 0 -> answer.run();
            case 1 -> resources.executor().group("helpers").execute(answer);
            default -> Mono.delay(Duration.ofMillis(1)).subscribe(tick -> answer.run(), stopped -> {});
        }
    }

    private static void download(BytesValue request, StreamObserver<BytesValue> observer) {
        var replies = (ServerCallStreamObserver<BytesValue>) observer;
        AtomicInteger sent = new AtomicInteger();
        Soak.ignoreCancel(replies);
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

    static void sometimesThrow(int oneIn) {
        if (ThreadLocalRandom.current().nextInt(oneIn) == 0) {
            throw new IllegalStateException("A handler's bug");
        }
    }

    /** The words of {@link SoakSuite.Report}. */
    private String report(LeakWatch leaks) {
        long heap = Cpu.liveHeapBytes();
        ResourcesSnapshot all = resources.snapshot();
        SlotPoolSnapshot pool = all.slots().get(0);
        ExecutorSnapshot.Group group = all.executor().groups().get(0);
        long open = all.methods().stream().mapToLong(MethodSnapshot::inFlight).sum()
                + all.routes().stream().mapToLong(RouteSnapshot::inFlight).sum()
                + all.cpu().runningCalls().size();
        long held = pool.inUse() + pool.waiting() + group.queued() + group.running() + group.reservedBytes();
        return LongStream.of(
                        all.methods().stream().mapToLong(MethodSnapshot::calls).sum(),
                        pool.waited(),
                        pool.rejected(),
                        all.routes().stream()
                                .filter(route -> !route.name().contains("actuator"))
                                .mapToLong(RouteSnapshot::calls)
                                .sum(),
                        all.methods().stream()
                                .mapToLong(MethodSnapshot::stopped)
                                .sum(),
                        open,
                        held,
                        all.streams().unsentBytes(),
                        all.streams().held(),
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
            Soak.ignoreCancel(replies);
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
