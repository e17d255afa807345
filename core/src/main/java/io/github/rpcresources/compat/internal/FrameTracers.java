package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.compat.internal.Reflection.get;

import io.grpc.StreamTracer;
import io.grpc.internal.StatsTraceContext;
import java.util.Arrays;

/**
 * Tells a stream's tracers of frames that passed its stock framer or deframer by. A {@link TotalsTracer} gets their sum, and
 * any other gets the events that stock would have given it for each message.
 */
final class FrameTracers {
    private final TotalsTracer[] ofTotals;
    private final StreamTracer[] ofEachMessage;

    FrameTracers(BatchingMembers members, StatsTraceContext context) {
        var all = (StreamTracer[]) get(members.contextTracers, context);
        this.ofTotals =
                Arrays.stream(all).filter(TotalsTracer.class::isInstance).toArray(TotalsTracer[]::new);
        this.ofEachMessage = Arrays.stream(all)
                .filter(each -> !(each instanceof TotalsTracer))
                .toArray(StreamTracer[]::new);
    }

    /** Reports whole frames, numbered from {@code first}, and returns how many there are. */
    int sent(byte[] frames, int length, int first) {
        int messages = 0;
        for (int at = 0, size; at < length; at += Frames.PREFIX_BYTES + size, messages++) {
            size = Frames.bodyLength(frames, at);
            for (StreamTracer tracer : ofEachMessage) {
                tracer.outboundMessage(first + messages);
                tracer.outboundUncompressedSize(size);
                tracer.outboundWireSize(size);
                tracer.outboundMessageSent(first + messages, size, size);
            }
        }
        for (TotalsTracer tracer : ofTotals) {
            tracer.sent(messages, length - messages * Frames.PREFIX_BYTES);
        }
        return messages;
    }

    /** Reports whole frames, numbered from {@code first}, and returns how many there are. */
    int received(byte[] frames, int from, int to, int first, boolean withUncompressedSize) {
        int messages = 0;
        for (int at = from, size; at < to; at += Frames.PREFIX_BYTES + size, messages++) {
            size = Frames.bodyLength(frames, at);
            for (StreamTracer tracer : ofEachMessage) {
                tracer.inboundMessage(first + messages);
                if (size > 0) {
                    tracer.inboundWireSize(size);
                }
                tracer.inboundMessageRead(first + messages, size, withUncompressedSize ? size : -1);
                tracer.inboundUncompressedSize(size);
            }
        }
        for (TotalsTracer tracer : ofTotals) {
            tracer.received(messages, to - from - messages * Frames.PREFIX_BYTES);
        }
        return messages;
    }
}
