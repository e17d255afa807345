package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static io.github.rpcresources.compat.internal.Reflection.method;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.grpc.ForwardingServerCall;
import io.grpc.ServerCall;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.ServerStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The way from a served call, through other interceptors' wrappers, to its stream. */
final class BareCalls {
    private final Class<?> bareCall = type("io.grpc.internal.ServerCallImpl");
    private final Class<?> forwardingCall = ForwardingServerCall.class.getSuperclass();
    private final Method delegate = method(forwardingCall, "delegate");
    private final Field stream = field(bareCall, "stream", ServerStream.class);
    private final Method transportState = method(AbstractStream.class, "transportState");

    BareCalls() throws ReflectiveOperationException {}

    /** Returns grpc-java's own call, unless a wrapper hides it. */
    @Nullable
    ServerCall<?, ?> unwrap(ServerCall<?, ?> call) {
        Object inner = call;
        while (forwardingCall.isInstance(inner)) {
            inner = invoke(delegate, Objects.requireNonNull(inner));
        }
        return bareCall.isInstance(inner) ? (ServerCall<?, ?>) inner : null;
    }

    ServerStream streamOf(ServerCall<?, ?> bare) {
        return (ServerStream) get(stream, bare);
    }

    AbstractStream.TransportState stateOf(AbstractStream stream) {
        return (AbstractStream.TransportState) Objects.requireNonNull(invoke(transportState, stream));
    }
}
