package io.github.rpcresources.batching.internal;

import io.grpc.Detachable;
import io.grpc.HasByteBuffer;
import io.grpc.KnownLength;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One message that was read ahead. It offers marshallers all that grpc-java's own stream does. It is like
 * {@code ByteArrayInputStream}, less its lock, which would cost more than the rest of a small read.
 */
public final class MessageInputStream extends InputStream implements KnownLength, HasByteBuffer, Detachable {
    private final byte[] bytes;
    private final int end;
    private final boolean bracketed;
    private int position;
    private int mark;

    MessageInputStream(byte[] bytes, int from, int end, boolean bracketed) {
        this.bytes = bytes;
        this.position = from;
        this.mark = from;
        this.end = end;
        this.bracketed = bracketed;
    }

    /** Returns whether it is being delivered between the two calls of a {@link DrainListener}. */
    public boolean isBracketed() {
        return bracketed;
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
    public long skip(long count) {
        int skipped = (int) Math.max(0, Math.min(count, available()));
        position += skipped;
        return skipped;
    }

    @Override
    public boolean byteBufferSupported() {
        return true;
    }

    @Override
    public @Nullable ByteBuffer getByteBuffer() {
        return position == end
                ? null
                : ByteBuffer.wrap(bytes, position, available()).slice();
    }

    /** Copies the message, so that the app does not pin its neighbours by keeping it. */
    @Override
    public InputStream detach() {
        var detached = new MessageInputStream(Arrays.copyOfRange(bytes, mark, end), 0, end - mark, false);
        detached.position = position - mark;
        position = end;
        mark = end;
        return detached;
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
