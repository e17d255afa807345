package io.github.rpcresources.slots.internal;

import java.util.concurrent.atomic.LongAdder;

/**
 * Counts what limits would have done to arrivals, in a pool that does not enforce them.
 *
 * <p>Whoever runs beyond a limit stands in for a waiter. That is an estimate: it knows nothing of priorities, and calls
 * that really waited would have left the others to finish sooner.
 */
final class DryRun {
    private final LongAdder wouldWait = new LongAdder();
    private final LongAdder wouldReject = new LongAdder();

    /** Judges a ticket that has just taken its slot, having found {@code depth} others in the pool. */
    void judge(Ticket ticket, boolean willWait, int depth, PoolRegime regime) {
        int slots = regime.slots();
        int ahead = regime.limit().mayRefuse() ? depth - slots : -1;
        MethodLimit methodLimit = ticket.workload().methodLimit();
        int aheadUnderMethodLimit = methodLimit == null ? -1 : methodLimit.inUse() - 1 - methodLimit.limit();
        if (methodLimit != null && aheadUnderMethodLimit > ahead) {
            slots = methodLimit.limit();
            ahead = aheadUnderMethodLimit;
        }
        if (ahead >= 0) {
            (willWait && couldWait(ticket, ahead, slots, regime.settings()) ? wouldWait : wouldReject).increment();
        }
    }

    private static boolean couldWait(Ticket ticket, int ahead, int slots, PoolSettings settings) {
        long runNanos = ticket.workload().quickRunNanos();
        double waitNanos = (ahead + 1.0) * (double) runNanos / slots;
        return ahead < settings.queueCapacity()
                && (ahead + 1.0) * (double) ticket.heldBytes() <= (double) settings.queueBytes()
                && waitNanos < (double) Math.min(settings.maxWaitNanos(), ticket.deadlineInNanos() - runNanos);
    }

    long wouldWait() {
        return wouldWait.sum();
    }

    long wouldReject() {
        return wouldReject.sum();
    }
}
