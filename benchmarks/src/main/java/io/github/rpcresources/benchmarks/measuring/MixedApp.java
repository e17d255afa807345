package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.kotlin.ServerCalls;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kotlin.coroutines.EmptyCoroutineContext;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * A Spring app that does every {@link Kind} of work at once. The truth is the CPU clock, read round each piece. It answers
 * {@code grpc-port}, {@code http-port}, {@code chores}, {@code report} and {@code hop}.
 */
@RestController
public final class MixedApp implements BindableService {
    private static final int HOPS = 200_000;

    private final double roundsPerMicro = Cpu.roundsPerMicro();
    private final Map<Kind, LongAdder> truth = new EnumMap<>(Kind.class);
    private final ScheduledExecutorService driver =
            Executors.newScheduledThreadPool(1, task -> new Thread(task, "io-1"));
    private final ScheduledExecutorService cache =
            Executors.newScheduledThreadPool(1, task -> new Thread(task, "cache-1"));
    private final ExecutorService render = Executors.newFixedThreadPool(2);
    private final RpcResources resources;
    private @Nullable Channel self;

    MixedApp(RpcResources resources) {
        this.resources = resources;
        Stream.of(Kind.values()).forEach(kind -> truth.put(kind, new LongAdder()));
    }

    public static void main(String[] arguments) {
        ApplicationContext app = SpringApp.run(
                List.of(MixedApp.class),
                Map.of(
                        "spring.main.web-application-type", "servlet",
                        "management.endpoints.web.exposure.include", "*",
                        "management.endpoint.rpcresourcesadmin.access", "read-only",
                        "rpc-resources.executor.groups.chores.priority", "normal",
                        "rpc-resources.cpu.follow-async", arguments[0]));
        MixedApp mixed = app.getBean(MixedApp.class);
        ManagedChannelBuilder<?> channel = Grpc.newChannelBuilderForAddress(
                "127.0.0.1", SpringApp.grpcPort(app), InsecureChannelCredentials.create());
        app.getBean(GrpcResources.class).install(channel);
        mixed.self = channel.build();
        Child.answer(words -> switch (words.get(0)) {
            case "grpc-port" -> SpringApp.grpcPort(app);
            case "http-port" -> SpringApp.httpPort(app);
            case "chores" -> mixed.startChores();
            case "hop" -> mixed.nanosPerHop();
            default -> mixed.report();
        });
    }

    private String work(Kind kind) {
        long start = Cpu.threadNanos();
        kind.compute((long) (kind.micros * roundsPerMicro));
        requireNonNull(truth.get(kind)).add(Cpu.threadNanos() - start);
        return "done";
    }

    private CompletableFuture<Kind> afterIo(Kind kind) {
        return CompletableFuture.supplyAsync(
                () -> kind, CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, driver));
    }

    private Mono<String> reactively(Kind kind) {
        return Mono.fromFuture(afterIo(kind)).publishOn(Schedulers.parallel()).map(this::work);
    }

    @GetMapping("/plain/{id}")
    String plain() {
        return work(Kind.ROUTE);
    }

    @GetMapping("/async/{id}")
    Mono<String> async() {
        return reactively(Kind.ASYNC_ROUTE);
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(Calls.SERVICE)
                .addMethod(Kind.EMPTY, Calls.handler(() -> {}))
                .addMethod(Kind.BLOCKING.method(), Calls.handler(() -> work(Kind.BLOCKING)))
                .addMethod(
                        Kind.REACTOR.method(),
                        async(() -> reactively(Kind.REACTOR).toFuture()))
                .addMethod(
                        Kind.FUTURE.method(),
                        async(() -> afterIo(Kind.FUTURE)
                                .thenApplyAsync(
                                        this::work,
                                        resources.currentCall().orElseThrow().executor(render))))
                .addMethod(Kind.OUTGOING.method(), async(this::afterAnOutgoingCall))
                .addMethod(ServerCalls.INSTANCE.unaryServerMethodDefinition(
                        EmptyCoroutineContext.INSTANCE, Kind.COROUTINE.method(), (request, continuation) -> {
                            work(Kind.COROUTINE);
                            return request;
                        }))
                .build();
    }

    private CompletableFuture<String> afterAnOutgoingCall() {
        var done = new CompletableFuture<String>();
        Calls.start(
                requireNonNull(self), Kind.EMPTY, CallOptions.DEFAULT, status -> done.complete(work(Kind.OUTGOING)));
        return done;
    }

    private static ServerCallHandler<Empty, Empty> async(Supplier<CompletableFuture<?>> work) {
        return io.grpc.stub.ServerCalls.asyncUnaryCall((request, response) -> {
            var unused = work.get().thenRun(() -> {
                response.onNext(request);
                response.onCompleted();
            });
        });
    }

    private boolean startChores() {
        Executor chores = resources.executor().group(Kind.TASK.owner);
        var unusedTasks = driver.scheduleWithFixedDelay(
                () -> chores.execute(() -> work(Kind.TASK)), 0, 50, TimeUnit.MILLISECONDS);
        var unusedCache = cache.scheduleWithFixedDelay(() -> work(Kind.OWN_POOL), 0, 50, TimeUnit.MILLISECONDS);
        return true;
    }

    /** Schedules in a scope and runs outside it, on one thread, since waking another would drown the difference. */
    private double nanosPerHop() {
        Queue<Runnable> queue = new ArrayDeque<>();
        Scheduler scheduler = Schedulers.fromExecutor(queue::add);
        LongAdder ran = new LongAdder();
        long start = Cpu.threadNanos();
        for (int hops = 0; hops < HOPS; hops += 100) {
            try (CpuScope scope = resources.cpu().open("hops")) {
                for (int i = 0; i < 100; i++) {
                    Mono.just(i).hide().publishOn(scheduler).subscribe(item -> ran.increment());
                }
            }
            while (!queue.isEmpty()) {
                queue.remove().run();
            }
        }
        Figures.check(ran.sum() == HOPS, "Hops were lost");
        return (double) (Cpu.threadNanos() - start) / HOPS;
    }

    private String report() {
        ResourcesSnapshot all = resources.snapshot();
        Map<String, @Nullable Double> billed = new HashMap<>();
        all.methods().forEach(row -> billed.put(row.name(), row.cpuSeconds()));
        all.routes().forEach(row -> billed.put(row.name(), row.cpuSeconds()));
        all.cpu().threads().forEach(row -> billed.put(row.name(), row.cpuSeconds()));
        billed.put(Kind.TASK.owner, all.cpu().taskSeconds());
        return new Report(
                        requireNonNull(all.cpu().processSeconds()),
                        requireNonNull(all.cpu().unexplainedSeconds()),
                        truth.values().stream().map(LongAdder::doubleValue).toList(),
                        truth.keySet().stream()
                                .map(kind -> Objects.requireNonNullElse(billed.get(kind.owner), 0.0))
                                .toList())
                .print();
    }
}
