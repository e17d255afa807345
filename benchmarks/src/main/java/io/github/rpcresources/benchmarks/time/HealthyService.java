package io.github.rpcresources.benchmarks.time;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import com.zaxxer.hikari.HikariDataSource;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Methods that are well however long they take: a lookup, two long polls and a stream. Two more only block. */
final class HealthyService implements BindableService {
    private static final String SERVICE = "benchmarks.Healthy";
    static final MethodDescriptor<Empty, Empty> LOOK_UP = method("LookUp", MethodType.UNARY);
    static final MethodDescriptor<Empty, Empty> POLL = method("Poll", MethodType.UNARY);
    static final MethodDescriptor<Empty, Empty> ASYNC_POLL = method("AsyncPoll", MethodType.UNARY);
    static final MethodDescriptor<Empty, Empty> WATCH = method("Watch", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<Empty, Empty> PARK = method("Park", MethodType.UNARY);
    static final MethodDescriptor<Empty, Empty> BLOCK = method("Block", MethodType.UNARY);

    private static final int POLL_SECONDS = 20;

    private final HikariDataSource database;
    private final double roundsPerMicro = Cpu.roundsPerMicro();
    private final SynchronousQueue<Empty> events = new SynchronousQueue<>();
    private final Queue<CompletableFuture<Empty>> asyncPolls = new ConcurrentLinkedQueue<>();
    private final Executor publisher = Executors.newSingleThreadExecutor();
    private final CountDownLatch never = new CountDownLatch(1);
    private final Object lock = new Object();
    final LongAdder blocked = new LongAdder();

    HealthyService(HikariDataSource database) {
        this.database = database;
    }

    private static MethodDescriptor<Empty, Empty> method(String name, MethodType type) {
        return Calls.method(name).toBuilder()
                .setFullMethodName(SERVICE + "/" + name)
                .setType(type)
                .build();
    }

    /** Answers one poll of each kind, from a thread that does nothing else. */
    void publish() {
        publisher.execute(this::answerPolls);
    }

    private void answerPolls() {
        var unused = events.offer(Empty.getDefaultInstance());
        CompletableFuture<Empty> waiting = asyncPolls.poll();
        while (waiting != null && !waiting.complete(Empty.getDefaultInstance())) {
            waiting = asyncPolls.poll();
        }
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder(SERVICE)
                .addMethod(LOOK_UP, Calls.handler(this::lookUp))
                .addMethod(POLL, Calls.handler(this::poll))
                .addMethod(ASYNC_POLL, ServerCalls.asyncUnaryCall(this::pollAsync))
                .addMethod(WATCH, ServerCalls.asyncServerStreamingCall(HealthyService::watch))
                .addMethod(PARK, Calls.handler(() -> {
                    blocked.increment();
                    Uninterruptibles.awaitUninterruptibly(never);
                }))
                .addMethod(BLOCK, Calls.handler(() -> {
                    blocked.increment();
                    synchronized (lock) {
                        Uninterruptibles.awaitUninterruptibly(never);
                    }
                }))
                .build();
    }

    private void lookUp() {
        Cpu.compute((long) (500 * roundsPerMicro));
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("select pg_sleep(0.003)");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void poll() {
        try {
            var unused = events.poll(POLL_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void pollAsync(Empty request, StreamObserver<Empty> reply) {
        var event = new CompletableFuture<Empty>();
        asyncPolls.add(event);
        var unused = event.completeOnTimeout(request, POLL_SECONDS, TimeUnit.SECONDS)
                .thenAccept(answer -> {
                    reply.onNext(answer);
                    reply.onCompleted();
                });
    }

    private static void watch(Empty request, StreamObserver<Empty> reply) {
        var stream = (ServerCallStreamObserver<Empty>) reply;
        stream.setOnCancelHandler(() -> {});
        while (!stream.isCancelled()) {
            stream.onNext(request);
            PlantedService.sleep(500);
        }
    }
}
