package io.github.rpcresources.cpu.internal;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Counts one direction of one stream into a {@link TrafficCounters}. Calls must not overlap, and a transport's never do.
 *
 * <p>The first messages go to the shared counters. A stream that goes on gets a {@link Cell} of its own, which it
 * writes with no atomic instruction, and which readers add in. There is nothing to close: transports report messages
 * even after a stream's end, so the cell is given up only once this counter is unreachable.
 */
public final class MessageCounter {
    private static final int MESSAGES_BEFORE_A_CELL = 64;

    private final TrafficCounters traffic;
    private int sharedMessages;
    private @Nullable Cell cell;

    public MessageCounter(TrafficCounters traffic) {
        this.traffic = traffic;
    }

    /** Counts one message of {@code wireBytes}, which is negative when unknown. */
    public void count(long wireBytes) {
        Cell own = cell;
        if (own != null) {
            try {
                own.add(wireBytes);
            } finally {
                Reference.reachabilityFence(this);
            }
            return;
        }
        traffic.countMessage(wireBytes);
        if (++sharedMessages == MESSAGES_BEFORE_A_CELL) {
            cell = traffic.newCell(this);
        }
    }

    /** One counter's figures, which any thread may read. They are final once the reference is cleared. */
    static final class Cell extends WeakReference<MessageCounter> {
        // The middle of the array, so that the cells of busy streams never share a cache line.
        private static final int MESSAGES = 7;
        private static final int BYTES = 8;

        private final AtomicLongArray counts = new AtomicLongArray(16);

        Cell(MessageCounter counter, ReferenceQueue<MessageCounter> gone) {
            super(counter, gone);
        }

        private void add(long wireBytes) {
            counts.setRelease(MESSAGES, counts.getPlain(MESSAGES) + 1);
            counts.setRelease(BYTES, counts.getPlain(BYTES) + Math.max(0, wireBytes));
        }

        long messages() {
            return counts.get(MESSAGES);
        }

        long bytes() {
            return counts.get(BYTES);
        }
    }
}
