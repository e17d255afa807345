package io.github.rpcresources.grpc;

import io.github.rpcresources.compat.internal.HandlerLinks;
import io.github.rpcresources.compat.internal.HandlerLinks.Link;
import io.github.rpcresources.compat.internal.WrappedHandlers;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Looks for the {@link AdmissionInterceptor} in a chain of interceptors, and makes room for a gate in a chain that lacks
 * it. Spring adds it to each service, so it is missing from a fallback registry, and from a service that opts out of
 * global interceptors.
 *
 * <p>A chain is a row of grpc-java's links, which never change, and ends in a handler. That may be a wrapper of the
 * app's own round the rest of a chain, and may hold another at the next call.
 */
final class HandlerChains {
    /** Handlers may hold one another in a ring. */
    private static final int MAX_WRAPPERS = 8;

    private HandlerChains() {}

    /** Returns whether one of the chain's links has admission. The answer holds for good. */
    static boolean linksAdmission(ServerCallHandler<?, ?> chain) {
        Link<?, ?> link = HandlerLinks.open(undeclared(chain));
        return link != null && (link.interceptor() instanceof AdmissionInterceptor || linksAdmission(link.inside()));
    }

    /** Returns whether the chain ends in a wrapper that has admission now. */
    static boolean wrapsAdmission(ServerCallHandler<?, ?> chain, String method) {
        return wrapsAdmission(chain, method, MAX_WRAPPERS);
    }

    /** A wrapper that holds several handlers may call any, so each must have admission. */
    private static boolean wrapsAdmission(ServerCallHandler<?, ?> chain, String method, int wrappersLeft) {
        if (wrappersLeft == 0) {
            return false;
        }
        List<ServerCallHandler<?, ?>> held = new ArrayList<>();
        for (Object part : WrappedHandlers.partsOf(endOf(chain))) {
            if (part instanceof AdmissionInterceptor) {
                return true;
            }
            part = part instanceof ServerServiceDefinition service ? service.getMethod(method) : part;
            part = part instanceof ServerMethodDefinition<?, ?> definition ? definition.getServerCallHandler() : part;
            if (part instanceof ServerCallHandler<?, ?> handler) {
                held.add(handler);
            }
        }
        return !held.isEmpty()
                && held.stream()
                        .allMatch(inner -> linksAdmission(inner) || wrapsAdmission(inner, method, wrappersLeft - 1));
    }

    /** Returns a chain of the same interceptors, which ends in what {@code change} makes of this one's handler. */
    static <Q, R> ServerCallHandler<Q, R> withEnd(
            ServerCallHandler<Q, R> chain, UnaryOperator<ServerCallHandler<Q, R>> change) {
        Link<Q, R> link = HandlerLinks.open(undeclared(chain));
        if (link == null) {
            return change.apply(undeclared(chain));
        }
        ServerCallHandler<Q, R> rest = withEnd(link.inside(), change);
        return (call, headers) -> link.interceptor().interceptCall(call, headers, rest);
    }

    private static ServerCallHandler<?, ?> endOf(ServerCallHandler<?, ?> chain) {
        Link<?, ?> link = HandlerLinks.open(undeclared(chain));
        return link == null ? undeclared(chain) : endOf(link.inside());
    }

    /** A declaring handler does nothing for a call that is tracked. */
    private static <Q, R> ServerCallHandler<Q, R> undeclared(ServerCallHandler<Q, R> handler) {
        return handler instanceof BilledMarshaller.DeclaringHandler<Q, R> declaring
                ? undeclared(declaring.handler())
                : handler;
    }
}
