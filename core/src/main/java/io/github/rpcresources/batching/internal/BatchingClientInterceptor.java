package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.OutgoingStreams;
import io.github.rpcresources.spi.Names;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;

/** Batches a channel's streaming calls. It goes innermost, so that others see the method as the app declared it. */
public final class BatchingClientInterceptor implements ClientInterceptor {

    private final Batching batching;

    private BatchingClientInterceptor(Batching batching) {
        this.batching = batching;
    }

    /**
     * Adds batching to a channel, inside the interceptors that it already has. Does nothing unless batching is active.
     */
    public static void install(Batching batching, ManagedChannelBuilder<?> builder) {
        if (batching.isActive()) {
            OutgoingStreams.interceptInnermost(builder, new BatchingClientInterceptor(batching));
        } else {
            batching.noteChannelLeftOut();
        }
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        if (method.getType() == MethodType.UNARY || !batching.coversClient(method.getFullMethodName())) {
            return next.newCall(method, options);
        }
        StreamStats stats = batching.clientStats().get(Names.clean(method.getFullMethodName()));
        if (options.getCompressor() != null && !options.getCompressor().equals("identity")) {
            stats.note(FallbackReason.COMPRESSED);
            return next.newCall(method, options);
        }
        return new BatchingClientCall<>(batching, method, options, next, stats);
    }
}
