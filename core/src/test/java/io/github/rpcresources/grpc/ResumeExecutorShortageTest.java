package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A backlog behind too few threads, under a limit that alone would hold nobody back. What counts is the order in which calls
 * run, and not how long they take. It also covers {@code CallThreads}.
 */
class ResumeExecutorShortageTest {
    private static final MethodDescriptor<byte[], byte[]> CRITICAL = Rpc.method("Critical", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> HEALTH = Rpc.UNARY.toBuilder()
            .setFullMethodName("grpc.health.v1.Health/Check")
            .build();
    private static final Duration RUN = Duration.ofMillis(20);
    private static final int CALLS_PER_THREAD = 100;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final AtomicInteger started = new AtomicInteger();
    private final Set<String> handlerThreads = ConcurrentHashMap.newKeySet();
    private ExecutorService executor;
    private int backlog;

    /** Once this is false, what is left of the backlog takes no time. */
    private volatile boolean costly = true;

    enum Threads {
        ONE(1),
        EIGHT(8),
        SIXTEEN(16),
        WORK_STEALING(4),
        VIRTUAL(Runtime.getRuntime().availableProcessors());

        final int count;

        Threads(int count) {
            this.count = count;
        }

        ExecutorService start() throws ReflectiveOperationException {
            if (this == VIRTUAL) {
                assumeTrue(Runtime.version().feature() >= 21);
                return (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
            }
            return this == WORK_STEALING
                    ? Executors.newWorkStealingPool(count)
                    : Executors.newFixedThreadPool(count, task -> new Thread(task, "app"));
        }

        /** A virtual thread that slept would give up its carrier. */
        void keepOneBusy() {
            if (this != VIRTUAL) {
                Work.sleep(RUN);
                return;
            }
            for (long start = System.nanoTime(); System.nanoTime() - start < RUN.toNanos(); ) {
                Thread.onSpinWait();
            }
        }
    }

    @AfterEach
    void stopTheExecutor() {
        costly = false;
        if (executor != null) {
            executor.shutdown();
        }
    }

    private void limit() {
        rpc.settings.slots(slots -> slots.limit(100_000).queueCapacity(100_000).maxWait(Duration.ofMinutes(1)));
    }

    private void start(Threads threads) throws ReflectiveOperationException {
        executor = threads.start();
        backlog = CALLS_PER_THREAD * threads.count;
        Runnable work = () -> {
            started.incrementAndGet();
            handlerThreads.add(Thread.currentThread().getName());
            if (costly) {
                threads.keepOneBusy();
            }
        };
        rpc.settings.method(CRITICAL.getFullMethodName(), method -> method.priority(Priority.CRITICAL));
        rpc.serverSetup = server -> server.executor(executor)
                .addService(ServerServiceDefinition.builder(HEALTH.getServiceName())
                        .addMethod(HEALTH, Rpc.answering(() -> {}))
                        .build());
        rpc.serve(Rpc.UNARY, Rpc.answering(work))
                .serve(CRITICAL, Rpc.answering(() -> {}))
                .serve(Rpc.UPLOAD, forEachMessage(work))
                .start();
        assertThat(rpc.call(CRITICAL).status().isOk()).isTrue();
    }

    private static ServerCallHandler<byte[], byte[]> forEachMessage(Runnable work) {
        return (call, headers) -> {
            call.request(1);
            return new ServerCall.Listener<>() {
                @Override
                public void onMessage(byte[] message) {
                    work.run();
                    call.request(1);
                }

                @Override
                public void onHalfClose() {
                    Rpc.answer(call);
                }
            };
        };
    }

    private Exchange callAs(String user) {
        return rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("user", user));
    }

    private List<Exchange> flood(Supplier<Exchange> call) {
        List<Exchange> calls = Stream.generate(call).limit(backlog).toList();
        eventually(() -> rpc.pool().waiting() > backlog / 2);
        return calls;
    }

    /** In the executor's own queue, it would have had to let the whole backlog start. */
    private void assertOvertakes(Supplier<Exchange> call) {
        assertThat(call.get().status().isOk()).isTrue();
        assertThat(started).hasValueLessThan(backlog * 9 / 10);
    }

    private void assertAllAreServed(List<Exchange> calls) {
        costly = false;
        assertThat(calls).allMatch(call -> call.status().isOk());
        eventually(() -> assertThat(List.of(
                        rpc.pool().inUse(), rpc.pool().waiting(), rpc.pool().waitingForThread()))
                .containsOnly(0));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("matrix")
    void criticalCallsAndHealthChecksOvertakeABacklog(Threads threads) throws ReflectiveOperationException {
        limit();
        start(threads);
        List<Exchange> calls = flood(() -> rpc.call(Rpc.UNARY));

        assertOvertakes(() -> rpc.call(CRITICAL));
        assertOvertakes(() -> rpc.call(HEALTH));

        assertAllAreServed(calls);
    }

    @ParameterizedTest
    @EnumSource(names = {"EIGHT", "VIRTUAL"})
    @Tag("matrix")
    void aQuietCallerOvertakesAnothersBacklog(Threads threads) throws ReflectiveOperationException {
        limit();
        rpc.settings.slots(slots -> slots.fairShare(true)).cpu(cpu -> cpu.callerHeader("user"));
        rpc.settings.caller("noisy", caller -> caller.weight(1)).caller("quiet", caller -> caller.weight(1));
        start(threads);
        List<Exchange> calls = flood(() -> callAs("noisy"));

        assertOvertakes(() -> callAs("quiet"));

        assertAllAreServed(calls);
    }

    @ParameterizedTest
    @EnumSource(names = {"EIGHT", "VIRTUAL"})
    @Tag("matrix")
    void aCriticalCallOvertakesTheMessagesOfPacedStreams(Threads threads) throws ReflectiveOperationException {
        limit();
        rpc.settings.slots(slots -> slots.paceStreams(true));
        start(threads);
        List<Exchange> streams = Stream.generate(() -> rpc.open(Rpc.UPLOAD).reading())
                .limit(backlog)
                .toList();
        eventually(() -> rpc.pool().arrivals() > backlog && rpc.pool().waiting() == 0);
        streams.forEach(stream -> stream.send(Rpc.numbered(0)).halfClose());
        eventually(() -> rpc.pool().waiting() > backlog / 2);

        assertOvertakes(() -> rpc.call(CRITICAL));

        assertAllAreServed(streams);
        assertThat(started).hasValue(backlog);
    }

    @Test
    void aResolverSeesWhoWasAuthenticatedAndAllRunsOnTheAppsThreads() throws ReflectiveOperationException {
        Context.Key<String> user = Context.key("user");
        Set<String> otherThreads = ConcurrentHashMap.newKeySet();
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                otherThreads.add(Thread.currentThread().getName());
                Context authenticated = Context.current().withValue(user, headers.get(Rpc.key("user")));
                return Contexts.interceptCall(authenticated, call, headers, next);
            }
        });
        rpc.wiring = grpc -> grpc.withPriorityResolver((call, headers, configured) -> {
            otherThreads.add(Thread.currentThread().getName());
            return "staff".equals(user.get()) ? Priority.HIGH : configured;
        });
        limit();
        start(Threads.ONE);
        List<Exchange> calls = flood(() -> callAs("guest"));

        assertOvertakes(() -> callAs("staff"));

        assertAllAreServed(calls);
        assertThat(handlerThreads).containsExactly("app");
        assertThat(otherThreads).containsExactly("app");
    }

    @Test
    void cancelledWaitersLeaveTheThreadsToLaterCalls() throws ReflectiveOperationException {
        limit();
        start(Threads.ONE);

        flood(() -> rpc.call(Rpc.UNARY)).forEach(Exchange::cancel);

        assertAllAreServed(List.of(rpc.call(Rpc.UNARY), rpc.call(Rpc.UNARY), rpc.call(Rpc.UNARY)));
    }

    @Test
    void withNoLimitEveryCallKeepsItsThread() throws ReflectiveOperationException {
        start(Threads.ONE);
        List<Exchange> calls =
                Stream.generate(() -> rpc.call(Rpc.UNARY)).limit(backlog).toList();

        eventually(() -> started.get() > 5);

        assertAllAreServed(calls);
        assertThat(rpc.pool().waited()).isZero();
    }
}
