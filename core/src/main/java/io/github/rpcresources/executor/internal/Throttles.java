package io.github.rpcresources.executor.internal;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The limits that time alone can lift. It notes the earliest moment at which one that was found closed may open. */
final class Throttles {
    static final long NEVER = Long.MAX_VALUE;

    /** How often to look at what gives no signal: the heap and the RPCs. */
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Sleeping a little past a debt earns a run that is worth the cost of waking up. */
    private static final long OVERSLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    final RateBudget cpu;
    final GiveWayController giveWay;
    final HeapThrottle heap;

    private long reviewInNanos = NEVER;
    private long askedAtNanos;
    private long roundBeganNanos;
    private int sharedStateOfRound;
    private boolean lifted;

    Throttles(RateBudget cpu, GiveWayController giveWay, HeapThrottle heap) {
        this.cpu = cpu;
        this.giveWay = giveWay;
        this.heap = heap;
    }

    /** Lifts the limits on rates for good. Behind a full heap, tasks still run one at a time, but with no wait. */
    void lift() {
        lifted = true;
    }

    /** Returns whether tasks have to take turns at the budget. */
    boolean isScarce(RateBudget budget, long now) {
        return !lifted && budget.isScarce(now);
    }

    /** Call it before every run queue is checked anew. */
    void beginRound(long now) {
        reviewInNanos = NEVER;
        roundBeganNanos = now;
        askedAtNanos = now;
        sharedStateOfRound = sharedState(now);
    }

    /**
     * Returns whether the run queues that were held back in this round still are, unless they have changed themselves. If
     * not, a new round must begin, or whoever is checked first would pass them.
     */
    boolean continueRound(long now) {
        if (reviewInNanos != NEVER) {
            reviewInNanos -= now - askedAtNanos;
        }
        askedAtNanos = now;
        return reviewInNanos > 0 && now - roundBeganNanos < POLL_NANOS && sharedState(now) == sharedStateOfRound;
    }

    /** Returns a bit for each thing that opens or closes the way for many groups at once. */
    private int sharedState(long now) {
        return (lifted ? 1 : 0) | (cpu.debtNanos(now) > 0 ? 2 : 0) | (giveWay.budget.debtNanos(now) > 0 ? 4 : 0);
    }

    /** Returns what keeps the run queue's next task from running, if anything. */
    @Nullable
    ThrottleReason check(RunQueue runQueue, long now) {
        if (isInDebt(runQueue.group.cpu, now)) {
            return ThrottleReason.CPU_LIMIT;
        }
        if (isInDebt(cpu, now)) {
            return ThrottleReason.EXECUTOR_CPU_LIMIT;
        }
        if (isInDebt(runQueue.group.allocation, now)) {
            return ThrottleReason.ALLOCATION_PER_SECOND;
        }
        if (runQueue.givesWay()) {
            giveWay.update(now);
            if (!runQueue.holdsUpACriticalCall() && isInDebt(giveWay.budget, now)) {
                return ThrottleReason.RPCS;
            }
        }
        if (runQueue.isUnimportant()
                && runQueue.paused.isEmpty()
                && heap.holdsBack(lifted || runQueue.holdsUpAWaiter, now)) {
            reviewInNanos = Math.min(reviewInNanos, POLL_NANOS);
            return ThrottleReason.HEAP_THRESHOLD;
        }
        return null;
    }

    private boolean isInDebt(RateBudget budget, long now) {
        long debt = lifted ? 0 : budget.debtNanos(now);
        if (debt > 0) {
            reviewInNanos = Math.min(reviewInNanos, Math.min(debt + OVERSLEEP_NANOS, POLL_NANOS));
        }
        return debt > 0;
    }

    /** Notes that a task must leave a scarce budget to others, which lasts only as long as they use it. */
    void noteScarcity() {
        reviewInNanos = Math.min(reviewInNanos, RateBudget.BURST_NANOS / 2);
    }

    long reviewInNanos() {
        return reviewInNanos;
    }
}
