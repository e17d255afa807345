package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.TransportStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Copies runs of small, plain messages from the transport to the heap, many at a time. Everything else (large,
 * compressed, malformed, over the limit or still incomplete) it leaves to the stock deframer. Event loop only.
 */
final class FrameReader {
    private static final int MAX_BODY_BYTES = 16 * 1024;
    private static final int MAX_CHUNK_BYTES = 64 * 1024;
    private static final byte[] NONE = {};

    private final TransportStream.Inbound inbound;
    private final MemoryBudget.Reservation memory;
    private final StreamStats stats;

    // Bytes already read from the stream that belong to no run yet.
    private byte[] bytes = NONE;
    private int from;

    FrameReader(TransportStream.Inbound inbound, MemoryBudget.Reservation memory, StreamStats stats) {
        this.inbound = inbound;
        this.memory = memory;
        this.stats = stats;
    }

    boolean hasBytes() {
        return available() > 0;
    }

    /**
     * Returns the next messages, up to about {@code roomBytes} but at least one, with their cost reserved. Returns null
     * if the first is not for us, or there is no memory for them.
     */
    @Nullable
    InboundChunk nextChunk(int roomBytes) {
        fill(Math.min(available(), Frames.PREFIX_BYTES));
        int first = frameSize(from);
        if (first > available()) {
            return null;
        }
        int wanted = Math.min(available(), Math.max(first, Math.min(roomBytes, MAX_CHUNK_BYTES)));
        if (!memory.grow(InboundChunk.costOf(wanted))) {
            stats.note(FallbackReason.MEMORY_LIMIT);
            return null;
        }
        if (first >= bytes.length - from) {
            fill(wanted);
        }
        int limit = Math.min(bytes.length, from + wanted);
        int end = from;
        int messages = 0;
        for (int size = first; size <= limit - end; size = frameSize(end)) {
            end += size;
            messages++;
        }
        InboundChunk chunk = new InboundChunk(bytes, from, end);
        memory.shrink(InboundChunk.costOf(wanted) - chunk.costBytes);
        inbound.consumed(bytes, from, end);
        stats.countReadAhead(messages);
        skipTo(end);
        return chunk;
    }

    /** Hands the next message, or as much of it as has arrived, to the stock deframer. */
    void deliverOneTheStockWay() {
        fill(Math.min(available(), Frames.PREFIX_BYTES));
        int held = bytes.length - from;
        long size =
                held < Frames.PREFIX_BYTES ? held : Frames.PREFIX_BYTES + Math.max(0L, Frames.bodyLength(bytes, from));
        int fromHeld = (int) Math.min(held, size);
        int more = (int) Math.min(inbound.unreadBytes(), size - fromHeld);
        byte[] head = bytes;
        int start = from;
        skipTo(from + fromHeld);
        inbound.deliverOneTheStockWay(head, start, start + fromHeld, more);
    }

    /** Returns the whole size of the frame at the offset, or the largest int if it cannot be part of a run. */
    private int frameSize(int offset) {
        if (bytes.length - offset < Frames.PREFIX_BYTES || !Frames.isPlain(bytes, offset)) {
            return Integer.MAX_VALUE;
        }
        int length = Frames.bodyLength(bytes, offset);
        boolean small = length >= 0 && length <= MAX_BODY_BYTES && length <= inbound.sizeLimit();
        return small ? Frames.PREFIX_BYTES + length : Integer.MAX_VALUE;
    }

    private int available() {
        return bytes.length - from + inbound.unreadBytes();
    }

    private void fill(int wanted) {
        int held = bytes.length - from;
        if (wanted > held) {
            bytes = Arrays.copyOfRange(bytes, from, from + wanted);
            from = 0;
            inbound.read(bytes, held, wanted - held);
        }
    }

    /** A small rest is copied out, or a stream that stalls on it would pin the whole array. */
    private void skipTo(int offset) {
        from = offset;
        if (bytes.length - offset <= bytes.length / 4) {
            bytes = offset == bytes.length ? NONE : Arrays.copyOfRange(bytes, offset, bytes.length);
            from = 0;
        }
    }
}
