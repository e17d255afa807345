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
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives an outgoing call the priority of the call or task that makes it, and lets its callbacks work for that too. A
 * call that is made for neither is left as it is.
 *
 * <p>The header is added by a stream tracer, which comes after every interceptor. So one that the app sets is always
 * seen, in whatever order the stack has put the interceptors.
 */
final class PrioritySender implements ClientInterceptor {
    private static final ClientStreamTracer NO_TRACER = new ClientStreamTracer() {};

    private final Ledger ledger;
    private final Map<Priority, HeaderWriter> writers = new EnumMap<>(Priority.class);

    /** With a null header it sends nothing, but calls that its callbacks make on other channels still can. */
    PrioritySender(Ledger ledger, @Nullable String header) {
        this.ledger = ledger;
        if (header != null) {
            Metadata.Key<String> key = Metadata.Key.of(header, Metadata.ASCII_STRING_MARSHALLER);
            for (Priority priority : Priority.values()) {
                writers.put(priority, new HeaderWriter(key, priority.name().toLowerCase(Locale.ROOT)));
            }
        }
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        Origin origin = currentOrigin();
        if (origin == null) {
            return next.newCall(method, options);
        }
        CallOptions withHeader = writers.isEmpty()
                ? options
                : options.withStreamTracerFactory(requireNonNull(writers.get(origin.priority())));
        return new SimpleForwardingClientCall<>(next.newCall(method, withHeader)) {
            @Override
            public void start(Listener<R> listener, Metadata headers) {
                super.start(new OriginListener<>(listener, origin), headers);
            }
        };
    }

    /** The context is all that a thread has if the app moved work there with grpc-java's own means. */
    private @Nullable Origin currentOrigin() {
        Origin carried = ledger.biller().origin();
        if (carried != null) {
            return carried;
        }
        ServedCall served = CallTracer.currentCall();
        return served == null ? null : served.active();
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

    private final class OriginListener<R> extends ClientCall.Listener<R> {
        private final ClientCall.Listener<R> listener;
        private final Origin origin;

        OriginListener(ClientCall.Listener<R> listener, Origin origin) {
            this.listener = listener;
            this.origin = origin;
        }

        @Override
        public void onHeaders(Metadata headers) {
            ledger.biller().runFor(origin, () -> listener.onHeaders(headers));
        }

        @Override
        public void onMessage(R message) {
            ledger.biller().runFor(origin, () -> listener.onMessage(message));
        }

        @Override
        public void onReady() {
            ledger.biller().runFor(origin, listener::onReady);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            ledger.biller().runFor(origin, () -> listener.onClose(status, trailers));
        }
    }
}
