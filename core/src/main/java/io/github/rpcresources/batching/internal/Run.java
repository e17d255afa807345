package io.github.rpcresources.batching.internal;

import io.grpc.KnownLength;
import java.io.InputStream;

/** Whole received frames in a heap array, and a cursor over them. */
final class Run {
    /** Counted against the budget too, or a trickle of tiny runs would hold several times what it says. */
    private static final int OVERHEAD_BYTES = 64;

    final int costBytes;
    private final byte[] frames;
    private final int end;
    private int position;

    Run(byte[] frames, int from, int end) {
        this.frames = frames;
        this.position = from;
        this.end = end;
        this.costBytes = end - from + OVERHEAD_BYTES;
    }

    boolean isSpent() {
        return position == end;
    }

    InputStream next() {
        int start = position + Frames.PREFIX_BYTES;
        position = start + Frames.bodyLength(frames, position);
        return new Body(frames, start, position);
    }

    /** Like {@code ByteArrayInputStream}, less its lock, which would cost more than the rest of a small read. */
    private static final class Body extends InputStream implements KnownLength {
        private final byte[] bytes;
        private final int end;
        private int position;
        private int mark;

        Body(byte[] bytes, int from, int end) {
            this.bytes = bytes;
            this.position = from;
            this.mark = from;
            this.end = end;
        }

        @Override
        public int available() {
            return end - position;
        }

        @Override
        public int read() {
            return position < end ? bytes[position++] & 0xFF : -1;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            if (position == end) {
                return length == 0 ? 0 : -1;
            }
            int count = Math.min(length, available());
            System.arraycopy(bytes, position, into, offset, count);
            position += count;
            return count;
        }

        @Override
        public boolean markSupported() {
            return true;
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized") // One thread parses a message.
        public void mark(int readLimit) {
            mark = position;
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized")
        public void reset() {
            position = mark;
        }
    }
}
