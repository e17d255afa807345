package io.github.rpcresources.batching.internal;

import io.github.rpcresources.compat.internal.Frames;
import java.io.InputStream;

/** Whole received frames in a heap array, and a cursor over them. */
final class InboundChunk {
    /** Counted against the budget too, or a trickle of tiny runs would hold several times what it says. */
    private static final int OVERHEAD_BYTES = 64;

    final int costBytes;
    private final byte[] frames;
    private final int end;
    private int position;

    InboundChunk(byte[] frames, int from, int end) {
        this.frames = frames;
        this.position = from;
        this.end = end;
        this.costBytes = costOf(end - from);
    }

    static int costOf(int frameBytes) {
        return frameBytes + OVERHEAD_BYTES;
    }

    boolean isSpent() {
        return position == end;
    }

    InputStream next(boolean bracketed) {
        int start = position + Frames.PREFIX_BYTES;
        position = start + Frames.bodyLength(frames, position);
        return new MessageInputStream(frames, start, position, bracketed);
    }
}
