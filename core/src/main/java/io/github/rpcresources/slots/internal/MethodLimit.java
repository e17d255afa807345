package io.github.rpcresources.slots.internal;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A cap on the slots that some methods may hold together. Their waiters never hold up those of other methods. */
public final class MethodLimit {
    private final int number;
    private final int limit;
    private final AtomicInteger inUse = new AtomicInteger();
    private final AtomicLong foundFull = new AtomicLong();

    MethodLimit(int number, int limit) {
        this.number = number;
        this.limit = limit;
    }

    /** Returns the method limit's position in its pool, from 1. */
    int number() {
        return number;
    }

    public int limit() {
        return limit;
    }

    public int inUse() {
        return inUse.get();
    }

    /** Returns the arrivals that found room in the pool but none here, while limits are enforced. */
    public long foundFull() {
        return foundFull.get();
    }

    void countFoundFull() {
        foundFull.incrementAndGet();
    }

    boolean hasRoom() {
        return inUse.get() < limit;
    }

    boolean tryTake() {
        for (int seen = inUse.get(); seen < limit; seen = inUse.get()) {
            if (inUse.compareAndSet(seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    void take() {
        inUse.incrementAndGet();
    }

    void giveBack() {
        inUse.decrementAndGet();
    }
}
