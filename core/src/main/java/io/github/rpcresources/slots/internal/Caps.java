package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.limit.Allowance;
import org.jspecify.annotations.Nullable;

/**
 * What may hold a call back though the pool has a free slot. Calls with different caps wait apart, so that none holds up
 * another.
 *
 * @param methodLimit the limit that the user gave the method, if any
 * @param allowance the method's part of an adaptive limit, if the pool has one
 */
record Caps(@Nullable MethodLimit methodLimit, @Nullable Allowance allowance) {
    /** Returns whether a call may start. It is {@code outranked} if one with a better claim waits for a bottleneck. */
    boolean haveRoom(Priority priority, boolean outranked) {
        return methodLimitHasRoom() && allowanceAdmits(priority, outranked);
    }

    boolean methodLimitHasRoom() {
        return methodLimit == null || methodLimit.hasRoom();
    }

    boolean allowanceAdmits(Priority priority, boolean outranked) {
        return allowance == null || allowance.admits(priority, outranked);
    }

    /** Tells the allowance of an arrival, if it does not admit that. */
    void countIfHeldBack(Priority priority, long now) {
        if (allowance != null && !allowance.admits(priority, false)) {
            allowance.countHeldBack(now);
        }
    }

    /** Returns false while all that holds a call back is an allowance that has seen no bottleneck. */
    boolean mayRefuse() {
        return allowance == null || allowance.mayRefuse() || !methodLimitHasRoom();
    }

    /** Returns whether calls under these caps can use every slot that calls under the others can. */
    boolean areNoTighterThan(Caps others) {
        return allowance == others.allowance && (methodLimit == null || methodLimit == others.methodLimit);
    }

    /**
     * Returns whether the method limit is what holds such calls back, and not the pool. That is whichever has fewer slots free, so
     * that a slot which is just changing hands makes no difference. Of two that are full, it is the smaller.
     */
    boolean isMethodLimitTightest(int poolSlots, int freeInPool) {
        if (methodLimit == null) {
            return false;
        }
        if (allowance != null && !allowance.mayRefuse() && freeInPool > 0) {
            return true;
        }
        int free = Math.max(0, methodLimit.limit() - methodLimit.inUse());
        int freeBeyond = Math.max(0, Math.min(freeInPool, freeSlots(freeInPool)));
        return free != freeBeyond
                ? free < freeBeyond
                : methodLimit.limit() < (allowance == null ? poolSlots : allowance.limit());
    }

    /** Returns how many more such calls could start now, given the pool's free slots. */
    int freeSlots(int freeInPool) {
        return allowance == null ? freeInPool : allowance.limit() - allowance.running();
    }

    /** Returns the most slots that such calls may hold now. */
    int slots(int poolSlots) {
        int slots = methodLimit == null ? poolSlots : Math.min(poolSlots, methodLimit.limit());
        return allowance == null ? slots : Math.min(slots, allowance.limit());
    }
}
