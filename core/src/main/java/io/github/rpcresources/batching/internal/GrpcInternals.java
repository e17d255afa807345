package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.batching.internal.Reflection.get;
import static io.github.rpcresources.batching.internal.Reflection.invoke;
import static java.util.Objects.requireNonNull;

import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ServerCall;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.ManagedChannelImplBuilder;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.ServerStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The adapter to {@code io.grpc.internal}. It translates, and decides nothing. Its parts are {@link GrpcMembers},
 * {@link NettyWire}, {@link InboxDeframer} and {@link StartupTrial}, which nothing else uses.
 *
 * <p>The constructor is the startup check. If that fails, there is no instance, and every call takes the stock path.
 */
final class GrpcInternals {
    private final GrpcMembers members;

    /** Whether this version tells tracers the uncompressed size of a plain message, or gives them -1. */
    private final boolean reportsUncompressedSize;

    GrpcInternals() throws ReflectiveOperationException {
        this.members = new GrpcMembers();
        this.reportsUncompressedSize = new StartupTrial().run(members);
    }

    /** Returns whether this is grpc-java's own call, with no interceptor's wrapper around it. */
    boolean isBare(ServerCall<?, ?> call) {
        return members.serverCall.isInstance(call);
    }

    /** Returns whether this is the channel itself, with no interceptor in front of it. */
    boolean isBare(Channel channel) {
        return members.realChannel.isInstance(channel);
    }

    /** Returns the wire of a bare call, unless its transport is not Netty. */
    @Nullable
    Wire wireOf(ServerCall<?, ?> call) {
        return get(members.callStream, call) instanceof AbstractStream stream ? nettyWire(stream) : null;
    }

    /** Returns the wire that a message is being drained to, unless that is a compressor or another transport. */
    @Nullable
    Wire wireBehind(OutputStream target) {
        return members.framerOutput.isInstance(target)
                        && get(members.framerSink, get(members.outputFramer, target)) instanceof AbstractStream stream
                ? nettyWire(stream)
                : null;
    }

    private @Nullable Wire nettyWire(AbstractStream stream) {
        var state = (AbstractStream.TransportState) requireNonNull(invoke(members.streamState, stream));
        Optional<Executor> eventLoop = GrpcMembers.eventLoopOf(state);
        return eventLoop.isPresent() && invoke(members.streamFramer, stream) instanceof MessageFramer framer
                ? new NettyWire(members, reportsUncompressedSize, framer, state, eventLoop.get())
                : null;
    }

    /** Sends one message that is already marshalled, as a bare call would. */
    void sendAlone(ServerCall<?, ?> call, InputStream message) {
        var stream = (ServerStream) get(members.callStream, call);
        stream.writeMessage(message);
        stream.flush();
    }

    /** Does to a bare call what it does itself when a message cannot be sent. */
    void failSend(ServerCall<?, ?> call, Throwable cause) {
        invoke(members.callFailure, call, cause);
    }

    /** Puts the interceptor next to the channel, inside those already added. Returns false for an unknown builder. */
    @SuppressWarnings("unchecked") // The list is declared to hold client interceptors.
    boolean interceptInnermost(Object builder, ClientInterceptor interceptor) {
        if (builder instanceof ManagedChannelImplBuilder) {
            ((List<ClientInterceptor>) get(members.builderInterceptors, builder)).add(0, interceptor);
            return true;
        }
        return Stream.<Class<?>>iterate(builder.getClass(), Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(m -> m.getName().equals("delegate") && m.getParameterCount() == 0 && m.trySetAccessible())
                .findFirst()
                .map(delegate -> invoke(delegate, builder))
                .map(inner -> interceptInnermost(inner, interceptor))
                .orElse(false);
    }
}
