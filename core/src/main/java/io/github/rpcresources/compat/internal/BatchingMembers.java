package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.field;
import static io.github.rpcresources.compat.internal.Reflection.fieldsOf;
import static io.github.rpcresources.compat.internal.Reflection.get;
import static io.github.rpcresources.compat.internal.Reflection.method;
import static io.github.rpcresources.compat.internal.Reflection.requireOnly;
import static io.github.rpcresources.compat.internal.Reflection.type;

import io.grpc.Compressor;
import io.grpc.StreamTracer;
import io.grpc.internal.AbstractClientStream;
import io.grpc.internal.AbstractServerStream;
import io.grpc.internal.AbstractStream;
import io.grpc.internal.CompositeReadableBuffer;
import io.grpc.internal.Deframer;
import io.grpc.internal.Framer;
import io.grpc.internal.LongCounter;
import io.grpc.internal.MessageDeframer;
import io.grpc.internal.MessageFramer;
import io.grpc.internal.SerializingExecutor;
import io.grpc.internal.StatsTraceContext;
import io.grpc.internal.StreamListener;
import io.grpc.internal.ThreadOptimizedDeframer;
import io.grpc.internal.TransportTracer;
import io.grpc.internal.WritableBufferAllocator;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * The private parts of grpc-java that batching uses. The constructor finds each by name and type, and makes sure
 * that the interfaces that we implement have not grown.
 */
final class BatchingMembers {
    /** Netty's streams, shaded or not, are the ones whose state has an event loop. */
    private static final ClassValue<Optional<Field>> EVENT_LOOP = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> state) {
            return Reflection.hierarchyOf(state)
                    .filter(type -> type.getName().matches(".*\\.Netty(Server|Client)Stream\\$TransportState"))
                    .flatMap(type -> fieldsOf(type).stream())
                    .filter(f -> f.getName().equals("eventLoop")
                            && Executor.class.isAssignableFrom(f.getType())
                            && f.trySetAccessible())
                    .findFirst();
        }
    };

    final SendQueue.Members queues = new SendQueue.Members();
    final BareCalls calls = queues.calls;
    final Class<?> framerOutput = type("io.grpc.internal.MessageFramer$OutputStreamAdapter");

    // The names of the two queues in which a call's callbacks run.
    final String anyThreadsQueue = SerializingExecutor.class.getName();
    final String oneThreadsQueue =
            type("io.grpc.internal.SerializeReentrantCallsDirectExecutor").getName();
    final Field serverFramer = field(AbstractServerStream.class, "framer", MessageFramer.class);
    final Field clientFramer = field(AbstractClientStream.class, "framer", Framer.class);
    final Method streamFramer = method(AbstractStream.class, "framer");
    final Field stateDeframer = field(AbstractStream.TransportState.class, "deframer", Deframer.class);

    final Field stateReadyThreshold = field(AbstractStream.TransportState.class, "onReadyThreshold", int.class);

    final Field stateStockDeframer = field(AbstractStream.TransportState.class, "rawDeframer", MessageDeframer.class);
    final Field outputFramer = field(framerOutput, "this$0", MessageFramer.class);
    final Field framerSink = field(MessageFramer.class, "sink", MessageFramer.Sink.class);
    final Field framerAllocator = field(MessageFramer.class, "bufferAllocator", WritableBufferAllocator.class);
    final Field framerTracers = field(MessageFramer.class, "statsTraceCtx", StatsTraceContext.class);
    final Field framerSequence = field(MessageFramer.class, "currentMessageSeqNo", int.class);
    final Field framerLimit = field(MessageFramer.class, "maxOutboundMessageSize", int.class);
    final Field framerCompressor = field(MessageFramer.class, "compressor", Compressor.class);
    final Field framerCompresses = field(MessageFramer.class, "messageCompression", boolean.class);
    final Field deframerBytes = field(MessageDeframer.class, "unprocessed", CompositeReadableBuffer.class);
    final Field deframerDemand = field(MessageDeframer.class, "pendingDeliveries", long.class);
    final Field deframerSequence = field(MessageDeframer.class, "currentMessageSeqNo", int.class);
    final Field deframerLimit = field(MessageDeframer.class, "maxInboundMessageSize", int.class);
    final Field deframerEnding = field(MessageDeframer.class, "closeWhenComplete", boolean.class);
    final Field deframerChannelz = field(MessageDeframer.class, "transportTracer", TransportTracer.class);
    final Field channelzReceived = field(TransportTracer.class, "messagesReceived", LongCounter.class);
    final Field contextTracers = field(StatsTraceContext.class, "tracers", StreamTracer[].class);

    BatchingMembers() throws ReflectiveOperationException {
        requireOnly(
                ThreadOptimizedDeframer.class,
                "setMaxInboundMessageSize",
                "setDecompressor",
                "setFullStreamDecompressor",
                "request",
                "deframe",
                "closeWhenComplete",
                "close");
        requireOnly(
                Framer.class,
                "writePayload",
                "flush",
                "isClosed",
                "close",
                "dispose",
                "setMessageCompression",
                "setCompressor",
                "setMaxOutboundMessageSize");
        requireOnly(StreamListener.MessageProducer.class, "next");
        for (String shading : NettyShadings.present()) {
            for (String side : List.of("Server", "Client")) {
                String state = shading + "io.grpc.netty.Netty" + side + "Stream$TransportState";
                if (EVENT_LOOP.get(type(state)).isEmpty()) {
                    throw new NoSuchFieldException(state + ".eventLoop");
                }
            }
        }
    }

    /** Returns the event loop of a stream's state, unless its transport is not Netty. */
    static Optional<Executor> eventLoopOf(AbstractStream.TransportState state) {
        return EVENT_LOOP.get(state.getClass()).map(field -> (Executor) get(field, state));
    }
}
