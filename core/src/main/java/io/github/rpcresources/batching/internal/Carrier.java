package io.github.rpcresources.batching.internal;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A batch disguised as its first message. The framer drains that as usual, which reveals the stream; when it closes
 * the message, the rest of the batch follows on the same stream.
 */
final class Carrier extends InputStream implements Drainable, KnownLength {
    private final Batch batch;
    private final GrpcInternals internals;
    private final int firstLength;
    private @Nullable Wire wire;

    Carrier(Batch batch, GrpcInternals internals) {
        this.batch = batch;
        this.internals = internals;
        this.firstLength = Frames.bodyLength(batch.bytes(), 0);
    }

    @Override
    public int available() {
        return firstLength;
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
        wire = internals.wireBehind(target);
        if (wire == null) {
            throw unpackable();
        }
        target.write(batch.bytes(), Frames.PREFIX_BYTES, firstLength);
        return firstLength;
    }

    @Override
    public void close() {
        Wire found = wire;
        wire = null;
        if (found != null) {
            found.write(batch.bytes(), Frames.PREFIX_BYTES + firstLength, batch.size());
        }
    }

    @Override
    public int read() throws IOException {
        throw unpackable();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        throw unpackable();
    }

    /** Failing the call is the only honest answer: anything else would lose the rest of the batch. */
    private static IOException unpackable() {
        return new IOException("A batch of requests was retried on a transport other than Netty");
    }
}
