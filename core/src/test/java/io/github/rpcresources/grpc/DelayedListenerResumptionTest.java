package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCallListener;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a handler finds when its call has had to wait.
 *
 * <p>It also covers {@code ResumeExecutor}, {@code ShieldedContext} and {@code BufferedRequestStream}.
 */
class DelayedListenerResumptionTest {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CompletableFuture<ServerCall<byte[], byte[]>> holder = new CompletableFuture<>();

    /** Starts the server with its one slot taken. */
    private void startFull() {
        startFull(rpc, holder);
    }

    private static void startFull(Loopback rpc, CompletableFuture<ServerCall<byte[], byte[]>> holder) {
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(20_000).maxWait(Duration.ofMinutes(1)));
        rpc.serve(HOLD, Rpc.afterHalfClose(holder::complete)).start();
        rpc.call(HOLD);
        holder.join();
    }

    private void freeTheSlotOnceWaiting(int calls) {
        eventually(() -> rpc.pool().waiting() == calls);
        Rpc.answer(holder.join());
    }

    @ParameterizedTest
    @EnumSource(value = MethodType.class, names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    void eachHandlerSeesItsOwnContextAndThreadLocalsAndLeavesNone(MethodType type) throws InterruptedException {
        var method = Rpc.ofType(type);
        Context.Key<String> contextId = Context.key("id");
        ThreadLocal<String> threadId = new ThreadLocal<>();
        Queue<String> leftOver = new ConcurrentLinkedQueue<>();
        ExecutorService pool = Executors.newFixedThreadPool(4, task -> new Thread(task, "app"));
        Executor checked = task -> pool.execute(() -> {
            task.run();
            Stream.of(threadId.get(), contextId.get()).filter(Objects::nonNull).forEach(leftOver::add);
        });
        rpc.serverSetup = server -> server.executor(checked);
        rpc.wiring = grpc -> grpc.withExecutor(checked);
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                String id = headers.get(Rpc.key("id"));
                return new SimpleForwardingServerCallListener<Q>(
                        Contexts.interceptCall(Context.current().withValue(contextId, id), call, headers, next)) {
                    @Override
                    public void onHalfClose() {
                        threadId.set(id);
                        super.onHalfClose();
                        threadId.remove();
                    }
                };
            }
        });
        rpc.serve(method, (call, headers) -> {
            String atStart = contextId.get();
            return Rpc.afterHalfClose(done -> done.close(
                            Status.ABORTED.withDescription(String.join(
                                    " ",
                                    atStart,
                                    contextId.get(),
                                    threadId.get(),
                                    Thread.currentThread().getName())),
                            new Metadata()))
                    .startCall(call, headers);
        });
        startFull();
        List<Exchange> calls = IntStream.range(0, 200)
                .mapToObj(i -> rpc.call(method, CallOptions.DEFAULT, Rpc.header("id", "" + i)))
                .toList();

        freeTheSlotOnceWaiting(200);

        for (int i = 0; i < 200; i++) {
            assertThat(calls.get(i).status().getDescription()).isEqualTo(i + " " + i + " " + i + " app");
        }
        rpc.close();
        pool.shutdown();
        assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(leftOver).isEmpty();
    }

    @Test
    void anExecutorThatCopiesItsSubmittersThreadLocalsGetsNoneFromTheCallThatFreedTheSlot() {
        InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
        Executor copying = task -> new Thread(task).start();
        CompletableFuture<String> seen = new CompletableFuture<>();
        rpc.serverSetup = server -> server.executor(copying);
        rpc.wiring = grpc -> grpc.withExecutor(copying);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> seen.complete(user.get())));
        startFull();
        rpc.call(Rpc.UNARY);

        user.set("the holder's user");
        freeTheSlotOnceWaiting(1);

        assertThat(seen.join()).isNull();
    }

    @Test
    void theRequestPrecedesTheHalfCloseForEveryCallThatWaited() {
        rpc.serve(Rpc.UNARY, ServerCalls.asyncUnaryCall((request, responses) -> {
            responses.onNext(request);
            responses.onCompleted();
        }));
        startFull();
        List<Exchange> calls = IntStream.range(0, 10_000)
                .mapToObj(
                        i -> rpc.open(Rpc.UNARY).reading().send(Rpc.numbered(i)).halfClose())
                .toList();

        freeTheSlotOnceWaiting(10_000);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(calls).flatExtracting(Exchange::numbers).isEqualTo(Rpc.upTo(10_000));
    }

    @Test
    void aServiceThatSendsOnlyFromOnReadyGetsItAfterAdmission() {
        Consumer<StreamObserver<byte[]>> sendWhenReady = responses -> {
            AtomicBoolean sent = new AtomicBoolean();
            ((ServerCallStreamObserver<byte[]>) responses).setOnReadyHandler(() -> {
                if (!sent.getAndSet(true)) {
                    responses.onNext(Rpc.numbered(7));
                    responses.onCompleted();
                }
            });
        };
        rpc.serve(
                Rpc.DOWNLOAD,
                ServerCalls.asyncServerStreamingCall((request, responses) -> sendWhenReady.accept(responses)));
        rpc.serve(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(responses -> {
            sendWhenReady.accept(responses);
            return new Ignoring();
        }));
        startFull();
        List<Exchange> calls =
                List.of(rpc.call(Rpc.DOWNLOAD), rpc.open(Rpc.CHAT).reading());

        freeTheSlotOnceWaiting(2);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(calls).flatExtracting(Exchange::numbers).containsExactly(7, 7);
    }

    @Test
    void theContextOutlivesAHandlerThatGoesOnAfterClosingItsCall() {
        Set<Thread> otherTasks = ConcurrentHashMap.newKeySet();
        rpc.serverSetup = server -> server.executor(task -> {
            Thread thread = new Thread(task);
            otherTasks.add(thread);
            thread.start();
        });
        CountDownLatch finish = new CountDownLatch(1);
        CompletableFuture<Context> context = new CompletableFuture<>();
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
            otherTasks.remove(Thread.currentThread());
            context.complete(Context.current());
            Rpc.answer(call);
            Work.waitFor(finish);
        }));
        startFull();
        Exchange call = rpc.call(Rpc.UNARY);
        freeTheSlotOnceWaiting(1);

        // The event loop has reported the end of the stream, and the executor has done all that it can about it.
        assertThat(call.code()).isEqualTo(Status.Code.OK);
        rpc.roundTrip();
        eventually(() -> otherTasks.stream()
                .map(Thread::getState)
                .allMatch(state -> state == Thread.State.TERMINATED || state == Thread.State.WAITING));

        assertThat(context.join().isCancelled()).isFalse();
        finish.countDown();
        eventually(() -> context.join().isCancelled());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExecutorThatRejectsOrRunsInlineCostsNoCall(boolean rejects) {
        rpc.wiring = grpc -> grpc.withExecutor(task -> {
            if (rejects) {
                throw new RejectedExecutionException();
            }
            task.run();
        });
        Set<String> threads = ConcurrentHashMap.newKeySet();
        rpc.serve(
                Rpc.UNARY,
                Rpc.answering(() -> threads.add(Thread.currentThread().getName())));
        startFull();
        List<Exchange> calls =
                Stream.generate(() -> rpc.call(Rpc.UNARY)).limit(20).toList();

        freeTheSlotOnceWaiting(20);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        assertThat(threads).allMatch(name -> name.startsWith("rpc-resources-pool"));
    }

    @Test
    void aRequestThatIsItselfAStreamIsStillReadableAfterWaiting() {
        ServerCallHandler<byte[], byte[]> echo = ServerCalls.asyncUnaryCall((request, responses) -> {
            responses.onNext(request);
            responses.onCompleted();
        });
        var method = Rpc.UNARY.toBuilder().setFullMethodName("test.Raw/Echo").build();
        rpc.serverSetup = server ->
                server.addService(ServerInterceptors.useInputStreamMessages(ServerServiceDefinition.builder("test.Raw")
                        .addMethod(method, echo)
                        .build()));
        startFull();
        Exchange call = rpc.open(method).reading().send(Rpc.numbered(7)).halfClose();

        freeTheSlotOnceWaiting(1);

        assertThat(call.code()).isEqualTo(Status.Code.OK);
        assertThat(call.numbers()).containsExactly(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamThatIsAuthenticatedOnAnotherThreadStillWaitsItsTurn(boolean inAnotherCallsContext) {
        AtomicReference<Context> first = new AtomicReference<>();
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                first.compareAndSet(null, Context.current().fork());
                Context context = inAnotherCallsContext ? first.get() : Context.current();
                var started = CompletableFuture.supplyAsync(
                        () -> next.startCall(call, headers),
                        context.fixedContextExecutor(task -> new Thread(task).start()));
                return new ForwardingServerCallListener<>() {
                    @Override
                    protected ServerCall.Listener<Q> delegate() {
                        return started.join();
                    }
                };
            }
        });
        rpc.serve(Rpc.UPLOAD, Rpc.answering(() -> {}));
        startFull();
        List<Exchange> calls =
                Stream.generate(() -> rpc.call(Rpc.UPLOAD)).limit(20).toList();

        freeTheSlotOnceWaiting(20);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void aThrowFromALateStartReachesAnInterceptorThatMapsOnlyThoseOfTheHalfClose() {
        rpc.beforeAdmission = List.of(new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return new SimpleForwardingServerCallListener<Q>(next.startCall(call, headers)) {
                    @Override
                    public void onHalfClose() {
                        try {
                            super.onHalfClose();
                        } catch (SecurityException e) {
                            call.close(Status.PERMISSION_DENIED, new Metadata());
                        }
                    }
                };
            }
        });
        rpc.serve(Rpc.CHAT, (call, headers) -> {
            throw new SecurityException();
        });
        startFull();

        List<Exchange> calls = List.of(rpc.open(Rpc.CHAT).reading(), rpc.call(Rpc.CHAT));
        freeTheSlotOnceWaiting(2);

        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.PERMISSION_DENIED);
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void refusalsDoNotPileUpBehindAnInterceptorThatIsSlowToClose() {
        assertThat(refusalsLeftPending(3000)).isPositive().isEqualTo(refusalsLeftPending(1500));
    }

    /** Refuses this many waiters at once while only the refusing thread can close a call, and counts the rest. */
    private static int refusalsLeftPending(int waiters) {
        Thread refuser = Thread.currentThread();
        AtomicInteger closedByRefuser = new AtomicInteger();
        CountDownLatch unblock = new CountDownLatch(1);
        try (Loopback rpc = new Loopback()) {
            rpc.beforeAdmission = List.of(Rpc.beforeClose(status -> {
                if (Thread.currentThread() == refuser) {
                    closedByRefuser.incrementAndGet();
                } else {
                    Work.waitFor(unblock);
                }
            }));
            startFull(rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})), new CompletableFuture<>());
            List<Exchange> calls =
                    Stream.generate(() -> rpc.call(Rpc.UNARY)).limit(waiters).toList();
            eventually(() -> rpc.pool().waiting() == waiters);

            Engine.of(rpc.resources).pools().close();

            eventually(() -> calls.stream().filter(Exchange::isClosed).count() == closedByRefuser.get());
            unblock.countDown();
            assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.UNAVAILABLE);
            return waiters - closedByRefuser.get();
        }
    }

    private static final class Ignoring implements StreamObserver<byte[]> {
        @Override
        public void onNext(byte[] message) {}

        @Override
        public void onError(Throwable cause) {}

        @Override
        public void onCompleted() {}
    }
}
