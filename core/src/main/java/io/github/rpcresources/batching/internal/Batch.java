package io.github.rpcresources.batching.internal;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.util.Arrays;

/**
 * Framed messages on their way out, back to back in a heap array. Transport buffers would leak when a call is
 * cancelled, and would stay pinned by a slow reader.
 */
final class Batch extends OutputStream {
    /** Protobuf's stream serialises straight into an array when read, but makes a buffer of its own when drained. */
    private static final ClassValue<Boolean> READS_WITHOUT_COPYING = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().endsWith(".protobuf.lite.ProtoInputStream");
        }
    };

    private final int maxBytes;
    private byte[] bytes;
    private int size;
    private int messages;

    // Of the message being added.
    private int position;
    private int end;

    Batch(int expectedBytes, int maxBytes) {
        this.bytes = new byte[Math.min(expectedBytes, maxBytes)];
        this.maxBytes = maxBytes;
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
        return size + Frames.PREFIX_BYTES + length <= maxBytes;
    }

    /** Adds a message and closes it. If it fails, the batch is unchanged and the error is the one that stock gives. */
    void add(InputStream message, int length) {
        position = size + Frames.PREFIX_BYTES;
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
        Frames.writePrefix(bytes, size, length);
        size = end;
        messages++;
    }

    private int copy(InputStream message) {
        try {
            if (message instanceof Drainable drainable && !READS_WITHOUT_COPYING.get(message.getClass())) {
                return drainable.drainTo(this);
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
        } finally {
            closeQuietly(message);
        }
    }

    private static void closeQuietly(InputStream message) {
        try {
            message.close();
        } catch (IOException e) {
            System.getLogger(Batch.class.getName()).log(Level.WARNING, "A sent message could not be closed", e);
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

    byte[] bytes() {
        return bytes;
    }

    int size() {
        return size;
    }

    int messages() {
        return messages;
    }
}
