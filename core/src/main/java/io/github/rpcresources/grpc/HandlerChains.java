package io.github.rpcresources.grpc;

import io.github.rpcresources.util.internal.Reflection;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that every call passes the {@link AdmissionInterceptor}. Spring adds that to each service, so it is missing
 * from a fallback registry, and from a service that opts out of global interceptors.
 *
 * <p>grpc-java has no API for looking into a chain of interceptors, so this reads its links. A handler of the app's own
 * may wrap the rest of a chain, and then this reads what that holds.
 */
final class HandlerChains {
    /** Handlers may hold one another in a ring. */
    private static final int MAX_WRAPPERS = 8;

    private static final @Nullable Links LINKS = Links.find();
    private static final List<Class<?>> PART_TYPES = List.of(
            ServerCallHandler.class,
            ServerInterceptor.class,
            ServerMethodDefinition.class,
            ServerServiceDefinition.class);

    /** The fields in which a handler of this class keeps the rest of a chain. None if it may have others out of sight. */
    private static final ClassValue<List<Field>> PARTS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> handler) {
            List<Field> fields = Stream.<Class<?>>iterate(handler, Objects::nonNull, Class::getSuperclass)
                    .flatMap(type -> Reflection.fieldsOf(type).stream())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .toList();
            return fields.stream().anyMatch(field -> mayHideHandlers(field.getType()))
                    ? List.of()
                    : fields.stream()
                            .filter(field ->
                                    PART_TYPES.stream().anyMatch(part -> part.isAssignableFrom(field.getType()))
                                            && field.trySetAccessible())
                            .toList();
        }
    };

    private HandlerChains() {}

    private static boolean mayHideHandlers(Class<?> type) {
        return Map.class.isAssignableFrom(type)
                || Iterable.class.isAssignableFrom(type)
                || Object[].class.isAssignableFrom(type)
                || type.getPackageName().equals(Function.class.getPackageName());
    }

    /** Returns the same chain if it has admission, and otherwise one with a gate inside all its interceptors. */
    static <Q, R> ServerCallHandler<Q, R> withAdmission(
            ServerCallHandler<Q, R> chain, MethodDescriptor<Q, R> method, ServedCall served) {
        return hasAdmission(chain, method.getFullMethodName(), 0) ? chain : appendGate(chain, served);
    }

    private static boolean hasAdmission(ServerCallHandler<?, ?> chain, String method, int wrappers) {
        ServerCallHandler<?, ?> last = chain;
        for (ServerCallHandler<?, ?> link = chain; link != null; link = inside(link)) {
            if (interceptorOf(link) instanceof AdmissionInterceptor) {
                return true;
            }
            last = link;
        }
        return wrappers < MAX_WRAPPERS && wrapsAdmission(last, method, wrappers + 1);
    }

    /** A wrapper that holds several handlers may call any, so each must have admission. */
    private static boolean wrapsAdmission(ServerCallHandler<?, ?> wrapper, String method, int wrappers) {
        List<ServerCallHandler<?, ?>> held = new ArrayList<>();
        for (Field field : PARTS.get(wrapper.getClass())) {
            Object part = Reflection.getOrNull(field, wrapper);
            if (part instanceof AdmissionInterceptor) {
                return true;
            }
            part = part instanceof ServerServiceDefinition service ? service.getMethod(method) : part;
            part = part instanceof ServerMethodDefinition<?, ?> definition ? definition.getServerCallHandler() : part;
            if (part instanceof ServerCallHandler<?, ?> handler) {
                held.add(handler);
            }
        }
        return !held.isEmpty() && held.stream().allMatch(handler -> hasAdmission(handler, method, wrappers));
    }

    private static <Q, R> ServerCallHandler<Q, R> appendGate(ServerCallHandler<Q, R> link, ServedCall served) {
        ServerCallHandler<Q, R> inside = inside(link);
        if (inside == null) {
            return (call, headers) -> served.startUnknownHandler(call, headers, link);
        }
        ServerCallHandler<Q, R> rest = appendGate(inside, served);
        ServerInterceptor interceptor = interceptorOf(link);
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
                return null; // Each link is then read as any other wrapper is.
            }
        }
    }
}
