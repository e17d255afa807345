package io.github.rpcresources.grpc;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives an outgoing call a header that says something of the call or task that makes it. If there is nothing to say, the call is left as it is.
 *
 * <p>The header is added by a stream tracer, which comes after every interceptor. So one that the app sets is always
 * seen, in whatever order the stack has put the interceptors.
 */
final class OriginHeader implements ClientInterceptor {
    private static final ClientStreamTracer NO_TRACER = new ClientStreamTracer() {};

    private final Ledger ledger;
    private final Metadata.Key<String> key;
    private final Function<Origin, @Nullable String> values;

    OriginHeader(Ledger ledger, String header, Function<Origin, @Nullable String> values) {
        this.ledger = ledger;
        this.key = Metadata.Key.of(header, Metadata.ASCII_STRING_MARSHALLER);
        this.values = values;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        Origin origin = currentOrigin();
        String value = origin == null ? null : values.apply(origin);
        return next.newCall(
                method, value == null ? options : options.withStreamTracerFactory(new HeaderWriter(key, value)));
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
