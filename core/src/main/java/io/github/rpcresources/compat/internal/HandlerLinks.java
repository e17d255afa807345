package io.github.rpcresources.compat.internal;

import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Reads the links that grpc-java makes of an interceptor and the handler inside it. It has no API for that. */
public final class HandlerLinks {
    private static final @Nullable Members MEMBERS = Members.find();

    private HandlerLinks() {}

    /** An interceptor, and the rest of the chain. */
    public record Link<Q, R>(ServerInterceptor interceptor, ServerCallHandler<Q, R> inside) {}

    /** Returns the parts of a handler, or null if it is not one of grpc-java's links. */
    @SuppressWarnings("unchecked") // A link's inner handler is for the same method.
    public static <Q, R> @Nullable Link<Q, R> open(ServerCallHandler<Q, R> handler) {
        return MEMBERS != null && MEMBERS.type.isInstance(handler)
                ? new Link<>((ServerInterceptor) Reflection.get(MEMBERS.interceptor, handler), (ServerCallHandler<Q, R>)
                        Reflection.get(MEMBERS.handler, handler))
                : null;
    }

    private record Members(Class<?> type, Field interceptor, Field handler) {
        static @Nullable Members find() {
            try {
                Class<?> type = Class.forName("io.grpc.ServerInterceptors$InterceptCallHandler");
                return new Members(
                        type,
                        Reflection.field(type, "interceptor", ServerInterceptor.class),
                        Reflection.field(type, "callHandler", ServerCallHandler.class));
            } catch (ReflectiveOperationException | RuntimeException changed) {
                return null; // Each link is then read as any other wrapper is.
            }
        }
    }
}
