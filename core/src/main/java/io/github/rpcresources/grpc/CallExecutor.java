package io.github.rpcresources.grpc;

import io.github.rpcresources.compat.internal.Reflection;
import io.grpc.ForwardingServerCall;
import io.grpc.ServerCall;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The executor on which grpc-java runs one call's callbacks. It has no API for that, so this reads private members, and
 * changes none.
 *
 * @param callbacks the call's own queue in front of the app's executor, or null under {@code directExecutor}
 * @param isPerCall whether the server's {@code callExecutor} chose that executor
 */
record CallExecutor(@Nullable Executor callbacks, boolean isPerCall) {
    /** Throws if the call or its transport is not as expected. */
    static CallExecutor of(ServerCall<?, ?> call) {
        Object inner = call;
        while (ForwardingServerCall.class.getSuperclass().isInstance(inner)) {
            inner = Reflection.read(inner, "delegate()");
        }
        Object stream = Reflection.read(inner, "stream");
        Object listener = stream.getClass().getName().startsWith("io.grpc.inprocess.")
                ? Reflection.read(stream, "this$1", "clientStream", "serverStreamListener")
                : Reflection.read(stream, "transportState()", "listener");
        Object queue = Reflection.read(listener, "callExecutor");
        if (!queue.getClass().getSimpleName().equals("SerializingExecutor")) {
            return new CallExecutor(null, false);
        }
        return new CallExecutor(
                (Executor) queue, Reflection.read(queue, "executor") != Reflection.read(listener, "cancelExecutor"));
    }
}
