package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.concurrent.atomic.AtomicLong;

/** Calls that started at about the same time, and still run. See {@link Census}. */
public final class Generation {
    /** All calls in the low half, and the critical ones in the high half. */
    private final AtomicLong counts = new AtomicLong();

    Generation() {}

    void add(Priority priority) {
        counts.addAndGet(one(priority));
    }

    public void remove(Priority priority) {
        counts.addAndGet(-one(priority));
    }

    int all() {
        return (int) counts.get();
    }

    int critical() {
        return (int) (counts.get() >>> Integer.SIZE);
    }

    private static long one(Priority priority) {
        return priority == Priority.CRITICAL ? (1L << Integer.SIZE) + 1 : 1;
    }
}
