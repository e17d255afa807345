package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.getOrNull;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static io.github.rpcresources.compat.internal.Reflection.method;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.github.rpcresources.spi.Probe;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingChannelBuilder2;
import io.grpc.ForwardingClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.ClientStream;
import io.grpc.internal.ManagedChannelImplBuilder;
import io.grpc.internal.NoopClientStream;
import io.grpc.internal.SerializingExecutor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The way from an outgoing call to its transport's stream. In between are grpc-java's stand-ins for a name that is being resolved,
 * for a connection that is being made, and for retries. Other interceptors could hide the way, so ours go next to the channel.
 */
public final class OutgoingStreams {
    static final Probe<OutgoingStreams> PROBE = Probe.of(
            "grpc-java",
            "The unsent bytes of outgoing streams will not be counted, and streams.backpressure will pass them by",
            OutgoingStreams::new);

    private final Method builderDelegate = method(ForwardingChannelBuilder2.class, "delegate");
    private final Field builderInterceptors = field(ManagedChannelImplBuilder.class, "interceptors", List.class);

    private final Method callDelegate = method(ForwardingClientCall.class.getSuperclass(), "delegate");
    private final Field callIsThrough = field(internal("DelayedClientCall"), "passThrough", boolean.class);
    private final Field realCall = field(internal("DelayedClientCall"), "realCall", ClientCall.class);
    private final Field delayedCallbacks = field(internal("DelayedClientCall"), "callExecutor", Executor.class);
    private final Field callbacks = field(internal("ClientCallImpl"), "callExecutor", Executor.class);
    private final Field callStream = field(internal("ClientCallImpl"), "stream", ClientStream.class);
    private final Field retryState = field(internal("RetriableStream"), "state", internal("RetriableStream$State"));
    private final Field attempts = field(internal("RetriableStream$State"), "drainedSubstreams", Collection.class);
    private final Field attemptStream = field(internal("RetriableStream$Substream"), "stream", ClientStream.class);
    private final Field streamIsThrough = field(internal("DelayedStream"), "passThrough", boolean.class);
    private final Field realStream = field(internal("DelayedStream"), "realStream", ClientStream.class);
    private final Method streamDelegate = method(internal("ForwardingClientStream"), "delegate");

    /**
     * Where a call's messages go just now.
     *
     * @param queue null unless they go to a transport that shows its queue
     * @param connecting whether grpc-java keeps them until there is a stream
     * @param callbacks where the call's callbacks queue, unless that is hidden or they run directly
     */
    public record Destination(
            @Nullable SendQueue queue,
            boolean connecting,
            @Nullable Executor callbacks) {
        private static final Destination HIDDEN = new Destination(null, false, null);
    }

    private OutgoingStreams() throws ReflectiveOperationException {}

    private static Class<?> internal(String name) throws ClassNotFoundException {
        return type("io.grpc.internal." + name);
    }

    /** Puts the interceptor inside those that the builder already has, or outside them if it is of an unknown kind. */
    @SuppressWarnings("unchecked") // The list is declared to hold client interceptors.
    public static void interceptInnermost(ManagedChannelBuilder<?> channel, ClientInterceptor interceptor) {
        OutgoingStreams found = PROBE.found();
        Object builder = channel;
        while (found != null && builder instanceof ForwardingChannelBuilder2) {
            builder = invoke(found.builderDelegate, builder);
        }
        if (found != null && builder instanceof ManagedChannelImplBuilder) {
            ((List<ClientInterceptor>) get(found.builderInterceptors, builder)).add(0, interceptor);
        } else {
            channel.intercept(interceptor);
        }
    }

    /** Any thread may ask, once the call has started. Of hedged attempts, it finds the first. */
    public static Destination destinationOf(ClientCall<?, ?> call) {
        OutgoingStreams found = PROBE.found();
        SendQueue.Members members = SendQueue.PROBE.found();
        try {
            return found == null || members == null ? Destination.HIDDEN : found.follow(call, members);
        } catch (RuntimeException wrapperThrew) {
            return Destination.HIDDEN;
        }
    }

    private Destination follow(ClientCall<?, ?> call, SendQueue.Members members) {
        Object link = call;
        Executor executor = null;
        while (link != null && !(link instanceof NoopClientStream)) {
            if (link instanceof AbstractStream stream) {
                return new Destination(new SendQueue(members, stream), false, executor);
            } else if (has(link, callDelegate)) {
                link = invoke(callDelegate, link);
            } else if (has(link, realCall)) {
                executor = (Executor) get(delayedCallbacks, link);
                link = (boolean) get(callIsThrough, link) ? getOrNull(realCall, link) : null;
            } else if (has(link, callStream)) {
                executor = get(callbacks, link) instanceof SerializingExecutor forAnyThread ? forAnyThread : null;
                link = getOrNull(callStream, link);
            } else if (has(link, retryState)) {
                Iterator<?> started = ((Collection<?>) get(attempts, get(retryState, link))).iterator();
                link = started.hasNext() ? getOrNull(attemptStream, started.next()) : null;
            } else if (has(link, realStream)) {
                link = (boolean) get(streamIsThrough, link) ? getOrNull(realStream, link) : null;
            } else if (has(link, streamDelegate)) {
                link = invoke(streamDelegate, link);
            } else {
                return Destination.HIDDEN;
            }
        }
        return new Destination(null, true, executor);
    }

    private static boolean has(Object link, Member member) {
        return member.getDeclaringClass().isInstance(link);
    }
}
