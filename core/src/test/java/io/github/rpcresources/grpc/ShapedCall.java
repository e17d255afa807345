package io.github.rpcresources.grpc;

import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerInterceptor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Plays one {@link CallShape} on a server of its own. */
final class ShapedCall implements AutoCloseable {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    enum Setup {
        STOCK,
        FREE_SLOT,
        WAITS
    }

    private final CallShape shape;
    private final Setup setup;
    private final MethodDescriptor<byte[], byte[]> method;
    private final Witness witness;
    private final ShapedHandler handler;
    private final Loopback rpc = new Loopback();
    private final List<ExecutorService> pools = new ArrayList<>();
    private final CompletableFuture<ServerCall<byte[], byte[]>> holder = new CompletableFuture<>();
    private final CountDownLatch serverHasMovedOn = new CountDownLatch(1);

    private ShapedCall(CallShape shape, Setup setup) {
        this.shape = shape;
        this.setup = setup;
        this.method = Rpc.ofType(shape.type());
        this.witness = new Witness(shape);
        this.handler = new ShapedHandler(shape, witness);
    }

    /** Returns what the client, the interceptors and the handler saw. */
    static List<String> play(CallShape shape, Setup setup) {
        try (ShapedCall call = new ShapedCall(shape, setup)) {
            call.startServer();
            try {
                call.run();
            } catch (ConditionTimeoutException e) {
                call.witness.note("timeout", e.getMessage());
            }
            return call.witness.account();
        }
    }

    private void startServer() {
        Executor elsewhere = pool("elsewhere", 1);
        List<ServerInterceptor> interceptors = shape.interceptors().stream()
                .<ServerInterceptor>map(kind -> new ShapedInterceptor(kind, shape, witness, elsewhere))
                .toList();
        int outer = setup == Setup.STOCK ? 0 : shape.beforeAdmission();
        rpc.transport = shape.transport();
        rpc.stock = setup == Setup.STOCK;
        rpc.settings
                .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)).paceStreams(shape.paced()))
                .batching(batching -> batching.enabled(shape.batching()));
        rpc.beforeAdmission = interceptors.subList(0, outer);
        rpc.serverSetup = threading().andThen(server -> {
            for (int i = interceptors.size() - 1; i >= outer; i--) {
                server.intercept(interceptors.get(i));
            }
        });
        rpc.serve(method, handler)
                .serve(HOLD, Rpc.afterHalfClose(holder::complete))
                .start();
    }

    private Consumer<ServerBuilder<?>> threading() {
        return switch (shape.threading()) {
            case DEFAULT -> server -> {};
            case DIRECT -> ServerBuilder::directExecutor;
            case FIXED -> runOn(pool("fixed", 2));
            case COPIES_THREAD_LOCALS -> runOn(copyingThreadLocals(pool("copying", 2)));
            case CALL_EXECUTOR -> {
                Executor own = pool("method", 1);
                yield runOn(pool("server", 2))
                        .andThen(server -> server.callExecutor(new ServerCallExecutorSupplier() {
                            @Override
                            public <Q, R> Executor getExecutor(ServerCall<Q, R> call, Metadata headers) {
                                String name = call.getMethodDescriptor().getFullMethodName();
                                return name.equals(method.getFullMethodName()) ? own : null;
                            }
                        }));
            }
        };
    }

    private Consumer<ServerBuilder<?>> runOn(Executor executor) {
        if (shape.executorIsNamed()) {
            rpc.wiring = grpc -> grpc.withExecutor(executor);
        }
        return server -> server.executor(executor);
    }

    private Executor pool(String name, int threads) {
        ExecutorService pool = Executors.newFixedThreadPool(threads, task -> new Thread(task, name));
        pools.add(pool);
        return pool;
    }

    private static Executor copyingThreadLocals(Executor pool) {
        return task -> {
            String submitter = Witness.SUBMITTER.get();
            pool.execute(() -> runAs(submitter, task));
        };
    }

    private static void runAs(String user, Runnable task) {
        Witness.SUBMITTER.set(user);
        try {
            task.run();
        } finally {
            Witness.SUBMITTER.remove();
        }
    }

    private void run() {
        if (handlerMayBlock()) {
            handler.furtherWork = () -> Work.waitFor(serverHasMovedOn);
        }
        Exchange call = setup == Setup.WAITS ? sendAndWaitForTheSlot() : send();
        if (shape.handler() == CallShape.Handler.ANSWERS_LATER) {
            await("the half-close", () -> handler.sawHalfClose);
            handler.answer();
        } else if (shape.handler() == CallShape.Handler.IS_CANCELLED) {
            await("the half-close", () -> handler.sawHalfClose);
            call.cancel();
        }
        await("the status", call::isClosed);
        witness.note("client", "headers=" + call.sawHeaders() + " " + call.numbers());
        witness.note("client", call.code() + " " + call.status().getDescription());
        witness.note("client", "trailer " + call.trailers().get(Rpc.key("verdict")));
        rpc.roundTrip();
        serverHasMovedOn.countDown();
        awaitTheEnd();
    }

    /** Under a direct executor only a call that waited, with all its requests in, is off the transport's thread. */
    private boolean handlerMayBlock() {
        return !shape.isDirect()
                || (setup == Setup.WAITS && shape.type().clientSendsOneMessage() && shape.requests() == 1);
    }

    private Exchange send() {
        CallOptions options = shape.hasDeadline()
                ? CallOptions.DEFAULT.withDeadlineAfter(150, TimeUnit.MINUTES)
                : CallOptions.DEFAULT;
        Exchange call = new Exchange(rpc.channel, method, options, new Metadata()).reading();
        Rpc.upTo(shape.requests()).forEach(i -> call.send(Rpc.numbered(i)));
        // A half-close would race with the failure.
        return shape.throwsIn() == CallShape.Step.MESSAGE ? call : call.halfClose();
    }

    private Exchange sendAndWaitForTheSlot() {
        rpc.call(HOLD);
        await("the holder", holder::isDone);
        handler.slotIsTaken = true;
        Exchange call = send();
        await("the call to queue", () -> slots().waiting() == 1);
        if (shape.isDirect() || shape.seed() % 2 == 0) {
            rpc.roundTrip(); // Otherwise the grant races with the rest of the call's input.
        }
        handler.slotIsTaken = false;
        runAs("the holder's user", () -> Rpc.answer(holder.join()));
        return call;
    }

    private void awaitTheEnd() {
        if (shape.getsALastCallback()) {
            await("the last callbacks", witness::sawEveryLastCallback);
            await("the end of the context", () -> witness.hasHeardFrom(ShapedHandler.CONTEXT));
        }
        if (shape.endsInAnUncaughtError()) {
            await("the uncaught Error", () -> witness.hasHeardFrom(Witness.UNCAUGHT));
        }
        if (setup != Setup.STOCK) {
            await("the slot's return", () -> slots().inUse() == 0);
        }
    }

    private SlotPoolSnapshot slots() {
        return rpc.resources.snapshot().slots().get(0);
    }

    private static void await(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(PATIENCE)
                .until(condition);
    }

    @Override
    public void close() {
        serverHasMovedOn.countDown();
        rpc.close();
        pools.forEach(ExecutorService::shutdown);
    }
}
