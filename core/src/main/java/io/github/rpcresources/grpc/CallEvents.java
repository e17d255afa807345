package io.github.rpcresources.grpc;

import io.grpc.ServerCall;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.UndeclaredThrowableException;
import org.jspecify.annotations.Nullable;

/**
 * Calls {@code ServerCall.Listener.onEvent}, which grpc-java has had since 1.85. We compile against an older version,
 * so our listeners override it by name alone. This class is loaded by the first event, and so only where the method
 * exists.
 */
final class CallEvents {
    private static final MethodHandle ON_EVENT = find();

    private CallEvents() {}

    private static MethodHandle find() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(ServerCall.Listener.class, "onEvent", MethodType.methodType(void.class, Object.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("grpc-java delivered an event, but its listeners have no onEvent", e);
        }
    }

    static void deliver(ServerCall.Listener<?> listener, @Nullable Object event) {
        try {
            ON_EVENT.invokeExact(listener, event);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new UndeclaredThrowableException(checked);
        }
    }
}
