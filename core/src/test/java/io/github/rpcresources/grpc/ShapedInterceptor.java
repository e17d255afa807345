package io.github.rpcresources.grpc;

import io.github.rpcresources.testing.Rpc;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCallListener;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCall.Listener;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** An app's interceptor of one kind, which tells a witness what passes through it. It leaves other methods alone. */
final class ShapedInterceptor implements ServerInterceptor {
    private final CallShape.Interceptor kind;
    private final CallShape shape;
    private final Witness witness;
    private final Executor elsewhere;

    ShapedInterceptor(CallShape.Interceptor kind, CallShape shape, Witness witness, Executor elsewhere) {
        this.kind = kind;
        this.shape = shape;
        this.witness = witness;
        this.elsewhere = elsewhere;
    }

    @Override
    public <Q, R> Listener<Q> interceptCall(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (!call.getMethodDescriptor()
                .getFullMethodName()
                .equals(Rpc.ofType(shape.type()).getFullMethodName())) {
            return next.startCall(call, headers);
        }
        // What follows a failed start races with it, and after a wait it comes out of onReady.
        if (shape.throwsIn() == CallShape.Step.START) {
            return act(call, headers, next);
        }
        String party = kind.name();
        witness.noteStart(party);
        Listener<Q> listener = Rpc.beforeClose(status -> witness.note(party, "close " + status.getCode()))
                .interceptCall(call, headers, (watched, same) -> act(watched, same, next));
        return around(() -> listener, (name, callback) -> {
            switch (name) {
                case "ready" -> {}
                case "complete", "cancel" -> witness.noteLastCallback(party, name);
                default -> witness.noteHere(party, name);
            }
            try {
                callback.run();
            } catch (RuntimeException | Error e) {
                witness.note(party, name + " threw " + e.getClass().getSimpleName());
                throw e;
            }
        });
    }

    private <Q, R> Listener<Q> act(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Supplier<Listener<Q>> start = () -> next.startCall(call, headers);
        return switch (kind) {
            case SETS_CONTEXT ->
                Contexts.interceptCall(
                        Context.current().withValue(Witness.CONTEXT_VALUE, "alice"), call, headers, next);
            case SETS_THREAD_LOCAL -> startAndRunIn(start, ShapedInterceptor::withThreadLocal);
            case MAPS_EXCEPTIONS -> startAndRunIn(start, (name, step) -> mapExceptions(call, step));
            case OWNS_THE_REQUEST -> new RequestOwner<>(start.get());
            case AUTHENTICATES_ELSEWHERE ->
                around(
                        CompletableFuture.supplyAsync(start, Context.currentContextExecutor(elsewhere))::join,
                        (name, callback) -> callback.run());
            case STAYS_ELSEWHERE -> startAndRunIn(start, (name, step) -> runElsewhere(call, step));
            case READS_BEFORE_STARTING -> {
                call.request(1);
                yield new FirstRequestReader<>(start);
            }
        };
    }

    private static void withThreadLocal(String name, Runnable step) {
        String before = Witness.CALLBACK.get();
        Witness.CALLBACK.set(name);
        try {
            step.run();
        } finally {
            Witness.CALLBACK.set(before);
        }
    }

    private static void mapExceptions(ServerCall<?, ?> call, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            call.close(Status.FAILED_PRECONDITION.withDescription(e.getMessage()), new Metadata());
        }
    }

    private void runElsewhere(ServerCall<?, ?> call, Runnable step) {
        elsewhere.execute(Context.current().wrap(() -> {
            try {
                mapExceptions(call, step);
            } catch (Error e) {
                call.close(Status.INTERNAL, new Metadata());
                throw e;
            }
        }));
    }

    private static <Q> Listener<Q> startAndRunIn(Supplier<Listener<Q>> start, BiConsumer<String, Runnable> wrapper) {
        AtomicReference<Listener<Q>> started = new AtomicReference<>(new Listener<>() {});
        wrapper.accept("start", () -> started.set(start.get()));
        return around(started::get, wrapper);
    }

    private static <Q> Listener<Q> around(Supplier<Listener<Q>> next, BiConsumer<String, Runnable> wrapper) {
        return new Listener<>() {
            @Override
            public void onMessage(Q message) {
                wrapper.accept("message", () -> next.get().onMessage(message));
            }

            @Override
            public void onHalfClose() {
                wrapper.accept("half-close", () -> next.get().onHalfClose());
            }

            @Override
            public void onReady() {
                wrapper.accept("ready", () -> next.get().onReady());
            }

            @Override
            public void onComplete() {
                wrapper.accept("complete", () -> next.get().onComplete());
            }

            @Override
            public void onCancel() {
                wrapper.accept("cancel", () -> next.get().onCancel());
            }
        };
    }

    private final class RequestOwner<Q> extends SimpleForwardingServerCallListener<Q> {
        private final List<byte[]> owned = new ArrayList<>();

        RequestOwner(Listener<Q> next) {
            super(next);
        }

        @Override
        public void onMessage(Q message) {
            owned.add((byte[]) message);
            super.onMessage(message);
            if (!shape.type().clientSendsOneMessage()) {
                wipe();
            }
        }

        @Override
        public void onHalfClose() {
            super.onHalfClose();
            wipe();
        }

        private void wipe() {
            owned.forEach(request -> Arrays.fill(request, (byte) -1));
        }
    }

    private static final class FirstRequestReader<Q> extends ForwardingServerCallListener<Q> {
        private final Supplier<Listener<Q>> start;
        private Listener<Q> next = new Listener<>() {};
        private boolean started;

        FirstRequestReader(Supplier<Listener<Q>> start) {
            this.start = start;
        }

        @Override
        protected Listener<Q> delegate() {
            return next;
        }

        @Override
        public void onMessage(Q message) {
            startOnce();
            super.onMessage(message);
        }

        @Override
        public void onHalfClose() {
            startOnce();
            super.onHalfClose();
        }

        private void startOnce() {
            if (!started) {
                started = true;
                next = start.get();
            }
        }
    }
}
