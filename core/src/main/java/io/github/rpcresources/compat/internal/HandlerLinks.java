package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.github.rpcresources.spi.Probe;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reads the links that grpc-java makes of an interceptor and the handler inside it. It has no API for that. If the probe
 * fails, a link is a wrapper like any other, which {@link WrappedHandlers} can look into but nothing can take apart.
 */
public final class HandlerLinks {
    static final Probe<Members> PROBE = Probe.of(
            "grpc-java",
            "A method that has no global interceptors, as in a fallback registry, may be admitted before its own"
                    + " interceptors have run",
            Members::new);

    private HandlerLinks() {}

    /** An interceptor, and the rest of the chain. */
    public record Link<Q, R>(ServerInterceptor interceptor, ServerCallHandler<Q, R> inside) {}

    /** Returns the parts of a handler, or null if it is not one of grpc-java's links. */
    @SuppressWarnings("unchecked") // A link's inner handler is for the same method.
    public static <Q, R> @Nullable Link<Q, R> open(ServerCallHandler<Q, R> handler) {
        Members members = PROBE.found();
        if (members == null || !members.link.isInstance(handler)) {
            return null;
        }
        var interceptor = (ServerInterceptor) get(members.interceptor, handler);
        return new Link<>(interceptor, (ServerCallHandler<Q, R>) get(members.inside, handler));
    }

    static final class Members {
        private final Class<?> link = type("io.grpc.ServerInterceptors$InterceptCallHandler");
        private final Field interceptor = field(link, "interceptor", ServerInterceptor.class);
        private final Field inside = field(link, "callHandler", ServerCallHandler.class);

        Members() throws ReflectiveOperationException {}
    }
}
