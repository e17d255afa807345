package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.compat.internal.TransportStream;

/**
 * What one stream may have in flight beyond stock's threshold, paid for from the {@link MemoryBudget}.
 *
 * <p>It comes in two steps. Batching at all takes room for one batch, which {@code isReady} cannot see. A stream that
 * then reaches the stock threshold gets a higher one: at 32 KB, a sender would stop after every second batch and wait
 * to be woken, which costs more than the batches do. Both go back once the stream has been idle for a sweep.
 */
final class SendAllowance implements MemoryBudget.Holder {
    private static final int BATCHES_IN_FLIGHT = 8;

    private final TransportStream transport;
    private final int batchBytes;
    private final int extraBytes;
    private final MemoryBudget.Reservation memory;

    @GuardedBy("this")
    private boolean batching;

    @GuardedBy("this")
    private boolean raised;

    @GuardedBy("this")
    private boolean appChoseThreshold;

    @GuardedBy("this")
    private boolean usedSinceSweep;

    SendAllowance(TransportStream transport, int batchBytes, MemoryBudget budget) {
        this.transport = transport;
        this.batchBytes = batchBytes;
        this.extraBytes = Math.max(0, BATCHES_IN_FLIGHT * batchBytes - TransportStream.STOCK_READY_THRESHOLD);
        this.memory = budget.reservationFor(this);
    }

    /** Returns whether the stream may open a batch. */
    synchronized boolean allowsBatch() {
        usedSinceSweep = true;
        batching = batching || memory.grow(batchBytes);
        return batching;
    }

    /** Raises the threshold, if writing this much would otherwise stop the sender. */
    synchronized void beforeWrite(int bytes) {
        if (raised || appChoseThreshold || extraBytes == 0) {
            return;
        }
        int room = TransportStream.STOCK_READY_THRESHOLD - transport.queuedBytes();
        if (room > 0 && bytes >= room && memory.grow(extraBytes)) {
            raised = transport.moveReadyThreshold(
                    TransportStream.STOCK_READY_THRESHOLD, TransportStream.STOCK_READY_THRESHOLD + extraBytes);
            memory.shrink(raised ? 0 : extraBytes);
        }
    }

    synchronized void leaveThresholdToApp() {
        appChoseThreshold = true;
    }

    @Override
    public synchronized void trim() {
        if (transport.isGone()) {
            close();
        } else if (!usedSinceSweep && transport.queuedBytes() < TransportStream.STOCK_READY_THRESHOLD) {
            if (raised && !appChoseThreshold) {
                transport.moveReadyThreshold(
                        TransportStream.STOCK_READY_THRESHOLD + extraBytes, TransportStream.STOCK_READY_THRESHOLD);
            }
            memory.shrink((batching ? batchBytes : 0) + (raised ? extraBytes : 0));
            batching = false;
            raised = false;
        }
        usedSinceSweep = false;
    }

    void close() {
        memory.close();
    }
}
