package io.github.rpcresources.grpc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/**
 * Passes a paced stream's demand to the transport a window at a time. Messages that wait for a slot have been read, so
 * only demand that is held back makes flow control push back on the client. Any thread may request.
 */
final class DemandWindow {
    /** A request this small goes straight through, which keeps the usual {@code request(1)} free of locks. */
    private static final int MIN_MESSAGES = 2;

    private static final int MAX_MESSAGES = 512;
    private static final long BYTES = 256 << 10;

    private final IntConsumer transport;
    private final LongSupplier bytesRead;

    @GuardedBy("this")
    private long heldBack;

    @GuardedBy("this")
    private int size = MIN_MESSAGES;

    @GuardedBy("this")
    private long bytesAtRefill;

    /** Messages requested through the window and not yet handled. Written under the lock. */
    private volatile int outstanding;

    // For the thread that delivers.
    private int handledSinceRefill;
    private int refillAfter = 1;

    DemandWindow(IntConsumer transport, LongSupplier bytesRead) {
        this.transport = transport;
        this.bytesRead = bytesRead;
    }

    void request(int count) {
        if (count <= MIN_MESSAGES) {
            transport.accept(count);
            return;
        }
        int more;
        synchronized (this) {
            heldBack += count;
            more = fill();
        }
        forward(more);
    }

    /** The app has handled a message. Call it from one thread at a time. */
    void handled() {
        int expected = outstanding;
        if (expected == 0 || ++handledSinceRefill < Math.min(expected, refillAfter)) {
            return;
        }
        int more;
        synchronized (this) {
            long bytes = bytesRead.getAsLong();
            long meanBytes = Math.max(1, (bytes - bytesAtRefill) / handledSinceRefill);
            bytesAtRefill = bytes;
            // It grows step by step, so that one small message cannot open it to hundreds of large ones.
            size = (int) Math.max(MIN_MESSAGES, Math.min(Math.min(MAX_MESSAGES, 2L * size), BYTES / meanBytes));
            outstanding = Math.max(0, outstanding - handledSinceRefill);
            handledSinceRefill = 0;
            refillAfter = size / 2;
            more = fill();
        }
        forward(more);
    }

    @GuardedBy("this")
    private int fill() {
        int before = outstanding;
        int more = (int) Math.min(heldBack, Math.max(0, size - before));
        heldBack -= more;
        outstanding = before + more;
        return more;
    }

    private void forward(int count) {
        if (count > 0) {
            transport.accept(count);
        }
    }
}
