package io.github.rpcresources.cpu.internal;

import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;

/**
 * What one method, or all client calls together, gave the event loops to carry, and the CPU put down to it for that.
 */
public final class TrafficCounters {
    // The fixed costs of a call and of a message, as rough equivalents in bytes. Only ratios between methods matter.
    private static final long PER_CALL = 16_384;
    private static final long PER_MESSAGE = 1024;

    private final LongAdder calls = new LongAdder();
    private final LongAdder messages = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final AtomicLong estimatedNanos = new AtomicLong();

    /** Long streams count in these instead, until they are gone and their counts are folded into the two above. */
    private final Set<MessageCounter.Cell> cells = ConcurrentHashMap.newKeySet();

    private final ReferenceQueue<MessageCounter> gone = new ReferenceQueue<>();

    /** Keeps a reader from seeing a cell both folded and apart. Streams never wait for it. */
    private final Lock folding = new ReentrantLock();

    // Touched only under the lock of the one Transport that shares out to this.
    private long sharedLoad;
    private long newLoad;

    public void countCall() {
        calls.increment();
    }

    /** Counts one message of {@code wireBytes}, which is negative when unknown. */
    public void countMessage(long wireBytes) {
        messages.increment();
        bytes.add(Math.max(0, wireBytes));
    }

    MessageCounter.Cell newCell(MessageCounter owner) {
        if (folding.tryLock()) { // So that cells do not pile up where nobody reads.
            try {
                foldGoneCells();
            } finally {
                folding.unlock();
            }
        }
        MessageCounter.Cell cell = new MessageCounter.Cell(owner, gone);
        cells.add(cell);
        return cell;
    }

    private void foldGoneCells() {
        while (gone.poll() instanceof MessageCounter.Cell cell) {
            cells.remove(cell);
            messages.add(cell.messages());
            bytes.add(cell.bytes());
        }
    }

    private long total(LongAdder shared, ToLongFunction<MessageCounter.Cell> own) {
        folding.lock();
        try {
            foldGoneCells();
            return shared.sum() + cells.stream().mapToLong(own).sum();
        } finally {
            folding.unlock();
        }
    }

    int cellCount() {
        return cells.size();
    }

    public long calls() {
        return calls.sum();
    }

    public long messages() {
        return total(messages, MessageCounter.Cell::messages);
    }

    public long bytes() {
        return total(bytes, MessageCounter.Cell::bytes);
    }

    public long estimatedNanos() {
        return estimatedNanos.get();
    }

    long takeNewLoad() {
        newLoad = calls() * PER_CALL + messages() * PER_MESSAGE + bytes() - sharedLoad;
        sharedLoad += newLoad;
        return newLoad;
    }

    void chargeNewLoad(double nanosPerUnit) {
        estimatedNanos.addAndGet((long) (newLoad * nanosPerUnit));
    }
}
