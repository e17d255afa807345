package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.set;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.github.rpcresources.spi.Probe;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.internal.AbstractClientStream;
import io.grpc.internal.AbstractServerStream;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.ClientStreamListener;
import io.grpc.internal.ServerStreamListener;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one stream has written and its transport has yet to send. grpc-java's API tells only whether that is under a threshold, and
 * tells it late to a sender inside a callback. Any thread may use this.
 */
public final class SendQueue {
    static final Probe<Members> PROBE = Probe.of(
            "grpc-java", "Unsent bytes will not be counted, and streams.backpressure will do nothing", Members::new);

    private final Members members;
    private final AbstractStream stream;
    private final AbstractStream.TransportState state;
    private final Object readyLock;

    SendQueue(Members members, AbstractStream stream) {
        this.members = members;
        this.stream = stream;
        this.state = members.calls.stateOf(stream);
        this.readyLock = get(members.readyLock, state);
    }

    /** Returns null for a call in process, or one that a wrapper hides. */
    public static @Nullable SendQueue of(ServerCall<?, ?> call) {
        Members members = PROBE.found();
        try {
            ServerCall<?, ?> bare = members == null ? null : members.calls.unwrap(call);
            return members != null && bare != null && members.calls.streamOf(bare) instanceof AbstractStream stream
                    ? new SendQueue(members, stream)
                    : null;
        } catch (RuntimeException wrapperThrew) {
            return null;
        }
    }

    /** Returns the least that a write takes, however small. Older versions of grpc-java give each a buffer of 4 KB. */
    public static int leastBufferBytes() {
        Members members = PROBE.found();
        return members == null ? 0 : members.leastBufferBytes;
    }

    /** Returns the bytes that are queued. grpc-java counts them in an int, so this starts again from 0 at 4 GB. */
    public long bytes() {
        synchronized (readyLock) {
            return Integer.toUnsignedLong((int) get(members.queuedBytes, state));
        }
    }

    /** Returns whether the transport is done with the stream. Its {@link #bytes} may then stay as they were. */
    public boolean isGone() {
        synchronized (readyLock) {
            return (boolean) get(members.gone, state);
        }
    }

    public boolean isReady() {
        return stream.isReady();
    }

    /** Returns whether a served call's client has half-closed, which the call itself hears only after its running callback. */
    public boolean hasAllRequests() {
        synchronized (readyLock) { // The field has no lock. Taking this one keeps the answer from staying stale.
            return (boolean) get(members.endOfRequests, state);
        }
    }

    /**
     * Has the transport's thread call the watcher whenever the stream becomes ready, in place of queueing an {@code onReady}. The
     * watcher is given the means to queue one.
     */
    public void watchReadiness(Consumer<Runnable> watcher) {
        Field listener = stream instanceof AbstractClientStream ? members.clientListener : members.serverListener;
        synchronized (readyLock) { // The transport takes it just before it reads the field.
            set(listener, state, ReadinessProxy.around(listener.getType(), get(listener, state), watcher));
        }
    }

    /** Resets the stream, unless it has closed. */
    public void cancel(Status status) {
        if (stream instanceof AbstractClientStream client) {
            client.cancel(status);
        } else {
            ((AbstractServerStream) stream).cancel(status);
        }
    }

    /** Drops what a served call has queued, and gives its client the status in place of that. Only Netty can, and others reset. */
    public void discard(Status status, Metadata trailers) {
        if (!EarlyTrailers.send(state, status, trailers, () -> cancel(status))) {
            cancel(status);
        }
    }

    static final class Members {
        final BareCalls calls = new BareCalls();
        final Field readyLock = field(AbstractStream.TransportState.class, "onReadyLock", Object.class);
        private final Field queuedBytes = field(AbstractStream.TransportState.class, "numSentBytesQueued", int.class);
        private final Field gone = field(AbstractStream.TransportState.class, "deallocated", boolean.class);
        private final Class<?> serverState = type("io.grpc.internal.AbstractServerStream$TransportState");
        private final Field endOfRequests = field(serverState, "endOfStream", boolean.class);
        private final Field serverListener = field(serverState, "listener", ServerStreamListener.class);
        private final Field clientListener = field(
                type("io.grpc.internal.AbstractClientStream$TransportState"), "listener", ClientStreamListener.class);
        private final int leastBufferBytes = findLeastBuffer();

        Members() throws ReflectiveOperationException {}

        private static int findLeastBuffer() throws ReflectiveOperationException {
            for (String shading : NettyShadings.present()) {
                for (Field field : Reflection.fieldsOf(type(shading + "io.grpc.netty.NettyWritableBufferAllocator"))) {
                    if (field.getName().equals("MIN_BUFFER") && field.trySetAccessible()) {
                        return field.getInt(null);
                    }
                }
            }
            return 0;
        }
    }
}
