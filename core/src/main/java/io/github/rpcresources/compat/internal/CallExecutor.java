package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.getOrNull;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.github.rpcresources.spi.Probe;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.internal.AbstractServerStream;
import io.grpc.internal.SerializingExecutor;
import io.grpc.internal.ServerImpl;
import io.grpc.internal.ServerStream;
import io.grpc.internal.ServerStreamListener;
import java.lang.reflect.Field;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The executor on which grpc-java runs one call's callbacks. It has no API for that.
 *
 * @param callbacks the call's own queue in front of the app's executor, or null under {@code directExecutor}
 * @param shared the app's executor itself, where the call competes with others for a thread
 * @param isPerCall whether the server's {@code callExecutor} chose that executor
 */
public record CallExecutor(@Nullable Executor callbacks, Executor shared, boolean isPerCall) {
    static final Probe<Members> PROBE = Probe.of(
            "grpc-java",
            "Calls that wait for a slot will resume on a pool of ours, or on the executor given to withExecutor,"
                    + " whatever the server's executor and callExecutor are",
            Members::new);

    /** Returns false if this version of grpc-java shows no call's executor. That has been warned of. */
    public static boolean isReadable() {
        return PROBE.found() != null;
    }

    /** Returns null if this version of grpc-java, a wrapper round the call or its transport hides the executor. */
    public static @Nullable CallExecutor of(ServerCall<?, ?> call) {
        Members members = PROBE.found();
        try {
            return members == null ? null : members.executorOf(call);
        } catch (RuntimeException wrapperThrew) {
            return null;
        }
    }

    /** Returns the executor of all calls of a server that is listening on a port. Returns null for any other, or if it is hidden. */
    public static @Nullable Executor ofNetworked(Server server) {
        Members members = PROBE.found();
        return members == null ? null : members.executorOf(server);
    }

    /** Returns whether this is what {@code directExecutor()} gives a server. */
    public static boolean isDirect(Executor executor) {
        return executor.getClass().getName().endsWith(".util.concurrent.DirectExecutor");
    }

    static final class Members {
        private final BareCalls calls = new BareCalls();
        private final Class<?> dispatcher =
                type("io.grpc.internal.ServerImpl$JumpToApplicationThreadServerStreamListener");
        private final Field stateListener = field(
                type("io.grpc.internal.AbstractServerStream$TransportState"), "listener", ServerStreamListener.class);
        private final Field callQueue = field(dispatcher, "callExecutor", Executor.class);
        private final Field serversExecutor = field(dispatcher, "cancelExecutor", Executor.class);
        private final Field queuesExecutor = field(SerializingExecutor.class, "executor", Executor.class);
        private final Field runningExecutor = field(ServerImpl.class, "executor", Executor.class);
        private final Field chooser = field(ServerImpl.class, "executorSupplier", ServerCallExecutorSupplier.class);
        private final @Nullable InProcessMembers inProcess =
                Compatibility.isPresent("io.grpc.inprocess.InProcessServerBuilder") ? new InProcessMembers() : null;

        Members() throws ReflectiveOperationException {}

        @Nullable
        CallExecutor executorOf(ServerCall<?, ?> call) {
            ServerCall<?, ?> bare = calls.unwrap(call);
            Object listener = bare == null ? null : listenerOf(calls.streamOf(bare));
            if (listener == null || !dispatcher.isInstance(listener)) {
                return null;
            }
            if (!(get(callQueue, listener) instanceof SerializingExecutor queue)) {
                return new CallExecutor(null, Runnable::run, false);
            }
            var shared = (Executor) get(queuesExecutor, queue);
            return new CallExecutor(queue, shared, shared != get(serversExecutor, listener));
        }

        @Nullable
        Executor executorOf(Server server) {
            return server instanceof ServerImpl
                            && getOrNull(chooser, server) == null
                            && getOrNull(runningExecutor, server) instanceof Executor started
                            && !server.isShutdown()
                            && server.getPort() > 0
                    ? started
                    : null;
        }

        private @Nullable Object listenerOf(ServerStream stream) {
            if (stream instanceof AbstractServerStream networked) {
                return ReadinessProxy.unwrap(get(stateListener, calls.stateOf(networked)));
            }
            return inProcess == null ? null : inProcess.listenerOf(stream);
        }
    }

    /** In process, a stream is a pair of halves, and each half holds the other side's listener. */
    private static final class InProcessMembers {
        private final Class<?> pair = type("io.grpc.inprocess.InProcessTransport$InProcessStream");
        private final Class<?> serverHalf = type(pair.getName() + "$InProcessServerStream");
        private final Class<?> clientHalf = type(pair.getName() + "$InProcessClientStream");
        private final Field serversPair = field(serverHalf, "this$1", pair);
        private final Field pairsClient = field(pair, "clientStream", clientHalf);
        private final Field listener = field(clientHalf, "serverStreamListener", ServerStreamListener.class);

        InProcessMembers() throws ReflectiveOperationException {}

        @Nullable
        Object listenerOf(ServerStream stream) {
            return serverHalf.isInstance(stream)
                    ? getOrNull(listener, get(pairsClient, get(serversPair, stream)))
                    : null;
        }
    }
}
