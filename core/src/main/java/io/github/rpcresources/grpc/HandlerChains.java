package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.util.internal.Reflection;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that every call passes the {@link AdmissionInterceptor}. Spring adds that to each service, so it is missing
 * from a fallback registry, and from a service that opts out of global interceptors.
 *
 * <p>grpc-java has no API for looking into a chain of interceptors, so this reads its links. A handler of the app's own
 * may hide the rest of a chain, and then the first call shows whether admission lies behind it.
 */
final class HandlerChains {
    private static final ServerInterceptor ADMISSION = new AdmissionInterceptor();
    private static final @Nullable Links LINKS = Links.find();

    private final Set<MethodStats> admittedOutOfSight = ConcurrentHashMap.newKeySet();

    /** Returns the same chain if it has admission, and otherwise one with admission inside all its interceptors. */
    <Q, R> ServerCallHandler<Q, R> withAdmission(ServerCallHandler<Q, R> chain, MethodStats method) {
        for (ServerCallHandler<Q, R> link = chain; link != null; link = inside(link)) {
            if (interceptorOf(link) instanceof AdmissionInterceptor) {
                return chain;
            }
        }
        return admittedOutOfSight.contains(method) ? chain : appendAdmission(chain);
    }

    void noteAdmissionOutOfSight(MethodStats method) {
        admittedOutOfSight.add(method);
    }

    private static <Q, R> ServerCallHandler<Q, R> appendAdmission(ServerCallHandler<Q, R> link) {
        ServerCallHandler<Q, R> inside = inside(link);
        ServerCallHandler<Q, R> rest = inside == null ? link : appendAdmission(inside);
        ServerInterceptor interceptor = inside == null ? ADMISSION : interceptorOf(link);
        return interceptor == null ? rest : (call, headers) -> interceptor.interceptCall(call, headers, rest);
    }

    private static @Nullable ServerInterceptor interceptorOf(ServerCallHandler<?, ?> link) {
        return LINKS != null && LINKS.type.isInstance(link)
                ? (ServerInterceptor) Reflection.get(LINKS.interceptor, link)
                : null;
    }

    @SuppressWarnings("unchecked") // A link's inner handler is for the same method.
    private static <Q, R> @Nullable ServerCallHandler<Q, R> inside(ServerCallHandler<Q, R> link) {
        if (link instanceof BilledMarshaller.DeclaringHandler<Q, R> declaring) {
            return declaring.handler();
        }
        return LINKS != null && LINKS.type.isInstance(link)
                ? (ServerCallHandler<Q, R>) Reflection.get(LINKS.handler, link)
                : null;
    }

    private record Links(Class<?> type, Field interceptor, Field handler) {
        static @Nullable Links find() {
            try {
                Class<?> type = Class.forName("io.grpc.ServerInterceptors$InterceptCallHandler");
                return new Links(
                        type,
                        Reflection.field(type, "interceptor", ServerInterceptor.class),
                        Reflection.field(type, "callHandler", ServerCallHandler.class));
            } catch (ReflectiveOperationException | RuntimeException changed) {
                return null; // Every chain is then out of sight.
            }
        }
    }
}
