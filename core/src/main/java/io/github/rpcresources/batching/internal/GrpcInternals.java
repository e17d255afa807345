package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static java.util.Objects.requireNonNull;

import io.grpc.ClientInterceptor;
import io.grpc.ForwardingChannelBuilder2;
import io.grpc.ServerCall;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.ManagedChannelImplBuilder;
import io.grpc.internal.MessageFramer;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The adapter to {@code io.grpc.internal}. It translates, and decides nothing. Its parts are {@link GrpcMembers},
 * {@link NettyTransportStream}, {@link OutboxFramer}, {@link InboxDeframer} and {@link CompatibilityCheck}, which nothing else uses.
 *
 * <p>The constructor is the startup check. If that fails, there is no instance, and every call takes the stock path.
 */
final class GrpcInternals {
    private final GrpcMembers members;

    /** Whether this version tells tracers the uncompressed size of a plain message, or gives them -1. */
    private final boolean reportsUncompressedSize;

    GrpcInternals() throws ReflectiveOperationException {
        this.members = new GrpcMembers();
        this.reportsUncompressedSize = new CompatibilityCheck().run(members);
    }

    /** Returns grpc-java's own call from inside other interceptors' wrappers, unless one of them hides it. */
    @Nullable
    ServerCall<?, ?> unwrap(ServerCall<?, ?> call) {
        Object inner = call;
        while (members.forwardingCall.isInstance(inner)) {
            inner = invoke(members.callDelegate, requireNonNull(inner));
        }
        return members.serverCall.isInstance(inner) ? (ServerCall<?, ?>) inner : null;
    }

    /** Returns the stream of a bare call, unless its transport is not Netty. */
    @Nullable
    TransportStream transportOf(ServerCall<?, ?> call) {
        return get(members.callStream, call) instanceof AbstractStream stream ? nettyTransport(stream) : null;
    }

    /** Returns the stream that a message is being drained to, unless that is a compressor or another transport. */
    @Nullable
    TransportStream transportBehind(OutputStream target) {
        AbstractStream stream = streamBehind(target);
        return stream == null ? null : nettyTransport(stream);
    }

    /** Returns whether a message is being drained to a stream that has an outbox. */
    boolean isBatchedAlready(OutputStream target) {
        AbstractStream stream = streamBehind(target);
        return target instanceof Batch
                || (stream != null && invoke(members.streamFramer, stream) instanceof OutboxFramer);
    }

    private @Nullable AbstractStream streamBehind(OutputStream target) {
        return members.framerOutput.isInstance(target)
                        && get(members.framerSink, get(members.outputFramer, target)) instanceof AbstractStream stream
                ? stream
                : null;
    }

    private @Nullable TransportStream nettyTransport(AbstractStream stream) {
        var state = (AbstractStream.TransportState) requireNonNull(invoke(members.streamState, stream));
        Object framer = invoke(members.streamFramer, stream);
        return GrpcMembers.eventLoopOf(state)
                .filter(eventLoop -> framer != null && framer.getClass() == MessageFramer.class)
                .map(eventLoop -> new NettyTransportStream(members, reportsUncompressedSize, stream, state, eventLoop))
                .orElse(null);
    }

    /** Puts the interceptor next to the channel, inside those already added. Returns false for an unknown builder. */
    @SuppressWarnings("unchecked") // The list is declared to hold client interceptors.
    boolean interceptInnermost(Object builder, ClientInterceptor interceptor) {
        if (builder instanceof ManagedChannelImplBuilder) {
            ((List<ClientInterceptor>) get(members.builderInterceptors, builder)).add(0, interceptor);
            return true;
        }
        return builder instanceof ForwardingChannelBuilder2
                && interceptInnermost(requireNonNull(invoke(members.builderDelegate, builder)), interceptor);
    }
}
