package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import java.util.concurrent.locks.LockSupport;

/** The ticket, and then the slot, of a thread that blocks until it has one. */
final class BlockingSlot extends Ticket implements Slot {
    private final Thread thread = Thread.currentThread();

    BlockingSlot(Workload workload, Priority priority) {
        super(workload, priority, 0, NO_DEADLINE);
    }

    /** Returns true once granted, and false once refused. */
    boolean awaitGrant(QueueController controller, long maxWaitNanos) throws InterruptedException {
        while (isWaiting()) {
            LockSupport.parkNanos(controller, maxWaitNanos);
            if (Thread.interrupted()) {
                abandon();
                throw new InterruptedException();
            }
            if (isWaiting()) {
                // The timer cannot be relied on to end this wait: it may be the very thread that waits.
                controller.serve();
            }
        }
        return isGranted();
    }

    @Override
    protected void onGranted() {
        LockSupport.unpark(thread);
    }

    @Override
    protected void onRefused(RefusalReason reason) {
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        finish(-1);
    }
}
