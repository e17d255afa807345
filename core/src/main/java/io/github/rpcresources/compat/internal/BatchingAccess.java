package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;

import io.grpc.ServerCall;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.MessageFramer;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Batching's way into {@code io.grpc.internal}: it finds a call's {@link TransportStream}. Behind that, an {@link
 * OutboxFramer} and an {@link InboxDeframer} stand in for the two halves of a {@link NettyTransportStream}.
 *
 * <p>The constructor is the probe. It finds the {@link BatchingMembers}, and runs a {@link FramingTrial}. If that fails
 * there is no instance, and every call takes the stock path.
 */
public final class BatchingAccess {
    private final BatchingMembers members;

    /** Whether this version tells tracers the uncompressed size of a plain message, or gives them -1. */
    private final boolean reportsUncompressedSize;

    BatchingAccess() throws ReflectiveOperationException {
        this.members = new BatchingMembers();
        this.reportsUncompressedSize = new FramingTrial().run(members);
    }

    /** Returns grpc-java's own call from inside other interceptors' wrappers, unless one of them hides it. */
    public @Nullable ServerCall<?, ?> unwrap(ServerCall<?, ?> call) {
        return members.calls.unwrap(call);
    }

    /** Returns the stream of a bare call, unless its transport is not Netty. */
    public @Nullable TransportStream transportOf(ServerCall<?, ?> call) {
        return members.calls.streamOf(call) instanceof AbstractStream stream ? nettyTransport(stream) : null;
    }

    /** Returns the stream that a message is being drained to, unless that is a compressor or another transport. */
    public @Nullable TransportStream transportBehind(OutputStream target) {
        AbstractStream stream = streamBehind(target);
        return stream == null ? null : nettyTransport(stream);
    }

    /** Returns whether a message is being drained to a stream whose framer has been replaced. */
    public boolean hasWriterBehind(OutputStream target) {
        AbstractStream stream = streamBehind(target);
        return stream != null && invoke(members.streamFramer, stream) instanceof OutboxFramer;
    }

    private @Nullable AbstractStream streamBehind(OutputStream target) {
        return members.framerOutput.isInstance(target)
                        && get(members.framerSink, get(members.outputFramer, target)) instanceof AbstractStream stream
                ? stream
                : null;
    }

    private @Nullable TransportStream nettyTransport(AbstractStream stream) {
        AbstractStream.TransportState state = members.calls.stateOf(stream);
        Object framer = invoke(members.streamFramer, stream);
        return BatchingMembers.eventLoopOf(state)
                .filter(eventLoop -> framer != null && framer.getClass() == MessageFramer.class)
                .map(eventLoop -> new NettyTransportStream(members, reportsUncompressedSize, stream, eventLoop))
                .orElse(null);
    }
}
