package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.MessageStreams;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Framed messages on their way out, back to back in a heap array. Transport buffers would leak when a call is
 * cancelled, and would stay pinned by a slow reader.
 *
 * <p>One sender adds, and any thread may {@link #seal}. The sender writes a frame past the published size and then
 * publishes it by compare-and-set, so a seal gets whole frames only, and never waits for the app's marshaller.
 */
final class Batch extends OutputStream {
    private static final int SEALED = -1;
    private static final AtomicIntegerFieldUpdater<Batch> SIZE =
            AtomicIntegerFieldUpdater.newUpdater(Batch.class, "size");

    /** The explicit batch that keeps this one back, if any. */
    final @Nullable WriteBatchScope hold;

    private final int maxBytes;
    private volatile byte[] bytes;
    private volatile int size;

    // The sender's own: where the frame being added starts, has got to and ends.
    private int start;
    private int position;
    private int end;

    /** The sender's own: a class of stream that is better read than drained. */
    private @Nullable Class<?> readType;

    Batch(int expectedBytes, int maxBytes, @Nullable WriteBatchScope hold) {
        this.bytes = new byte[Math.min(expectedBytes, maxBytes)];
        this.maxBytes = maxBytes;
        this.hold = hold;
    }

    /** Returns a message's length by the same rule as grpc-java's framer, or -1 if it is not known in advance. */
    static int knownLength(InputStream message) {
        try {
            return message instanceof KnownLength || message instanceof ByteArrayInputStream ? message.available() : -1;
        } catch (IOException e) {
            return -1; // The stock path asks again, and reports the failure.
        }
    }

    boolean hasRoomFor(int length) {
        int published = size;
        return published != SEALED && published + Frames.PREFIX_BYTES + length <= maxBytes;
    }

    /**
     * Adds a message. If that throws, the batch is unchanged and the error is the one that stock gives.
     *
     * @return false if the batch was sealed meanwhile, and then the message is in {@link #missedMessage}
     */
    @CanIgnoreReturnValue
    boolean add(InputStream message, int length) {
        position = start + Frames.PREFIX_BYTES;
        end = position + length;
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.min(maxBytes, Math.max(end, bytes.length * 4)));
        }
        int written = copy(message);
        if (written != length || position != end) {
            throw Status.INTERNAL
                    .withDescription("Message length inaccurate " + written + " != " + length)
                    .asRuntimeException();
        }
        Frames.writePrefix(bytes, start, length);
        boolean added = SIZE.compareAndSet(this, start, end);
        start = added ? end : start;
        return added;
    }

    InputStream missedMessage() {
        return new ByteArrayInputStream(bytes, start + Frames.PREFIX_BYTES, end - start - Frames.PREFIX_BYTES);
    }

    private int copy(InputStream message) {
        try {
            if (message.getClass() != readType) {
                if (message instanceof Drainable drainable && !MessageStreams.isProtobufs(message.getClass())) {
                    return drainable.drainTo(this);
                }
                readType = message.getClass();
            }
            int read = message.readNBytes(bytes, position, end - position);
            position += read;
            return message.read() < 0 ? read : read + 1 + (int) message.transferTo(nullOutputStream());
        } catch (StatusRuntimeException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw Status.INTERNAL
                    .withDescription("Failed to frame message")
                    .withCause(e)
                    .asRuntimeException();
        }
    }

    @Override
    public void write(int b) {
        if (position < end) {
            bytes[position] = (byte) b;
        }
        position++;
    }

    @Override
    public void write(byte[] source, int offset, int length) {
        if (length <= end - position) {
            System.arraycopy(source, offset, bytes, position, length);
        }
        position += length;
    }

    /** Takes no more messages. Returns the size in bytes to the first caller, and a negative number to any other. */
    int seal() {
        return SIZE.getAndSet(this, SEALED);
    }

    /** Returns the bytes so far, or a negative number once sealed. */
    int size() {
        return size;
    }

    byte[] bytes() {
        return bytes;
    }
}
