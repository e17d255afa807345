package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.CallBatching;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;

/**
 * Counts the outgoing calls that end on the batching executor. A call that brings its own executor is left as it is: a blocking
 * stub's ends on its caller's thread, which may be one of ours.
 */
final class OutgoingCallCount implements ClientInterceptor {
    private final CallBatching batching;

    OutgoingCallCount(CallBatching batching) {
        this.batching = batching;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        if (!batching.isHandedOut() || options.getExecutor() != null) {
            return next.newCall(method, options);
        }
        return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
            @Override
            public void start(Listener<R> listener, Metadata headers) {
                super.start(new CountingListener<>(listener), headers);
            }
        };
    }

    private static final class CountingListener<R> extends SimpleForwardingClientCallListener<R> {
        CountingListener(ClientCall.Listener<R> listener) {
            super(listener);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            CallBatching.countCall();
            super.onClose(status, trailers);
        }
    }
}
