package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.invoke;
import static io.github.rpcresources.compat.internal.Reflection.method;
import static io.github.rpcresources.compat.internal.Reflection.type;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.spi.Probe;
import io.grpc.InternalStatus;
import io.grpc.Metadata;
import io.grpc.Status;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends a served call's status ahead of the messages that its client has yet to read, and drops those.
 *
 * <p>grpc-java can only queue a status behind them, which frees nothing, or reset the stream, which tells the client {@code
 * CANCELLED} and no reason. But HTTP/2 applies no flow control to trailers, so this writes them past Netty's queue and then closes
 * the stream. Netty may be shaded, so it is all done by reflection.
 */
final class EarlyTrailers {
    static final Probe<List<EarlyTrailers>> PROBE = Probe.of(
            "Netty",
            "A call that is ended with bytes unsent will reach its client as CANCELLED, with no reason",
            EarlyTrailers::forEachShading);

    private static final long NO_ERROR = 0;

    private final Field stateHandler;
    private final Field stateStream;
    private final Method reportStatus;
    private final Method writeQueue;
    private final Method enqueue;
    private final Method context;
    private final Method newPromise;
    private final Method encoder;
    private final Method flowController;
    private final Method hasQueuedFrames;
    private final Method frameWriter;
    private final Method streamId;
    private final Method convertTrailers;
    private final Method writeHeaders;
    private final Method writeReset;
    private final Method closeStream;

    private EarlyTrailers(String shading) throws ReflectiveOperationException {
        String grpc = shading + "io.grpc.netty.";
        String channel = shading + "io.netty.channel.";
        String http2 = shading + "io.netty.handler.codec.http2.";
        Class<?> state = type(grpc + "NettyServerStream$TransportState");
        Class<?> handler = type(grpc + "NettyServerHandler");
        Class<?> stream = type(http2 + "Http2Stream");
        Class<?> connection = type(http2 + "Http2ConnectionHandler");
        Class<?> encoding = type(http2 + "Http2ConnectionEncoder");
        Class<?> writer = type(http2 + "Http2FrameWriter");
        Class<?> headers = type(http2 + "Http2Headers");
        Class<?> pipeline = type(channel + "ChannelHandlerContext");
        Class<?> promise = type(channel + "ChannelPromise");
        stateHandler = field(state, "handler", handler);
        stateStream = field(state, "http2Stream", stream);
        reportStatus = method(
                type("io.grpc.internal.AbstractServerStream$TransportState"), "transportReportStatus", Status.class);
        writeQueue = method(handler, "getWriteQueue");
        enqueue = method(type(grpc + "WriteQueue"), "enqueue", Runnable.class, boolean.class);
        context = method(type(grpc + "AbstractNettyHandler"), "ctx");
        newPromise = method(type(channel + "ChannelOutboundInvoker"), "newPromise");
        encoder = method(connection, "encoder");
        flowController = method(encoding, "flowController");
        hasQueuedFrames = method(type(http2 + "Http2RemoteFlowController"), "hasFlowControlled", stream);
        frameWriter = method(encoding, "frameWriter");
        streamId = method(stream, "id");
        convertTrailers = method(type(grpc + "Utils"), "convertTrailers", Metadata.class, boolean.class);
        writeHeaders = method(writer, "writeHeaders", pipeline, int.class, headers, int.class, boolean.class, promise);
        writeReset = method(writer, "writeRstStream", pipeline, int.class, long.class, promise);
        closeStream = method(connection, "closeStream", stream, type(channel + "ChannelFuture"));
    }

    private static List<EarlyTrailers> forEachShading() throws ReflectiveOperationException {
        List<EarlyTrailers> all = new ArrayList<>();
        for (String shading : NettyShadings.present()) {
            all.add(new EarlyTrailers(shading));
        }
        return all;
    }

    /**
     * Has the event loop do it, once that has taken all earlier writes. Returns false if the transport is not Netty.
     *
     * @param reset runs instead if no message is waiting by then
     */
    static boolean send(Object state, Status status, Metadata trailers, Runnable reset) {
        for (EarlyTrailers netty : requireNonNullElse(PROBE.found(), List.<EarlyTrailers>of())) {
            if (netty.stateHandler.getDeclaringClass().isInstance(state)) {
                Runnable task = () -> netty.sendOrReset(state, status, trailers, reset);
                invoke(netty.enqueue, ask(netty.writeQueue, get(netty.stateHandler, state)), task, true);
                return true;
            }
        }
        return false;
    }

    private void sendOrReset(Object state, Status status, Metadata trailers, Runnable reset) {
        Object handler = get(stateHandler, state);
        Object stream = get(stateStream, state);
        Object encoding = ask(encoder, handler);
        if (!(boolean) ask(hasQueuedFrames, ask(flowController, encoding), stream)) {
            reset.run();
            return;
        }
        trailers.put(InternalStatus.CODE_KEY, status);
        trailers.put(InternalStatus.MESSAGE_KEY, requireNonNull(status.getDescription()));
        Object headers = ask(convertTrailers, handler, trailers, true);
        Object pipeline = ask(context, handler);
        Object id = ask(streamId, stream);
        invoke(reportStatus, state, status);
        invoke(writeHeaders, ask(frameWriter, encoding), pipeline, id, headers, 0, true, ask(newPromise, pipeline));
        Object written = ask(writeReset, encoding, pipeline, id, NO_ERROR, ask(newPromise, pipeline));
        invoke(closeStream, handler, stream, written); // Netty would wait for the write, which a full socket puts off.
    }

    private static Object ask(Method method, Object owner, Object... arguments) {
        return requireNonNull(invoke(method, owner, arguments));
    }
}
