package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.Priority;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives an outgoing call the priority of the call or task that makes it. If that has been given none, the call is left as it is.
 *
 * <p>The header is added by a stream tracer, which comes after every interceptor. So one that the app sets is always
 * seen, in whatever order the stack has put the interceptors.
 */
final class PrioritySender implements ClientInterceptor {
    private static final ClientStreamTracer NO_TRACER = new ClientStreamTracer() {};

    private final Ledger ledger;
    private final Map<Priority, HeaderWriter> writers = new EnumMap<>(Priority.class);

    PrioritySender(Ledger ledger, String header) {
        this.ledger = ledger;
        Metadata.Key<String> key = Metadata.Key.of(header, Metadata.ASCII_STRING_MARSHALLER);
        for (Priority priority : Priority.values()) {
            writers.put(priority, new HeaderWriter(key, priority.name().toLowerCase(Locale.ROOT)));
        }
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        Origin origin = currentOrigin();
        Priority priority = origin == null ? null : origin.givenPriority();
        if (priority == null) {
            return next.newCall(method, options);
        }
        return next.newCall(method, options.withStreamTracerFactory(requireNonNull(writers.get(priority))));
    }

    /** The context is all that a thread has if the app moved work there with grpc-java's own means. */
    private @Nullable Origin currentOrigin() {
        Origin carried = ledger.accountStack().origin();
        if (carried != null) {
            return carried;
        }
        TrackedCall<?, ?> served = CallTracer.currentCall();
        return served == null ? null : served.active;
    }

    private static final class HeaderWriter extends ClientStreamTracer.Factory {
        private final Metadata.Key<String> key;
        private final String value;

        HeaderWriter(Metadata.Key<String> key, String value) {
            this.key = key;
            this.value = value;
        }

        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            if (!headers.containsKey(key)) {
                headers.put(key, value);
            }
            return NO_TRACER;
        }
    }
}
