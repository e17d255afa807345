package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The waiters of one priority in one method limit, in order of arrival. Guarded by the {@link QueueController}. */
final class WaiterList {
    private final Priority priority;
    private final @Nullable MethodLimit methodLimit;
    private final OverloadDetector overload;
    private final TreeSet<Waiter> waiters = new TreeSet<>(Waiter.BY_ARRIVAL);
    private long bytes;

    WaiterList(Priority priority, @Nullable MethodLimit methodLimit, OverloadDetector overload) {
        this.priority = priority;
        this.methodLimit = methodLimit;
        this.overload = overload;
    }

    Priority priority() {
        return priority;
    }

    @Nullable
    MethodLimit methodLimit() {
        return methodLimit;
    }

    OverloadDetector overload() {
        return overload;
    }

    boolean outranks(WaiterList other) {
        return priority.compareTo(other.priority) < 0;
    }

    /** Returns whether a free slot of the pool could go to this line. */
    boolean canBeServed() {
        return !waiters.isEmpty() && (methodLimit == null || methodLimit.hasRoom());
    }

    boolean isEmpty() {
        return waiters.isEmpty();
    }

    int size() {
        return waiters.size();
    }

    long bytes() {
        return bytes;
    }

    Waiter oldest() {
        return waiters.first();
    }

    Waiter newest() {
        return waiters.last();
    }

    /** Returns whose turn it is. Under overload that is the newest, whose caller is the likeliest still to care. */
    Waiter next() {
        return overload.isOn() ? newest() : oldest();
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        bytes += waiter.ticket().heldBytes();
    }

    void remove(Waiter waiter) {
        waiters.remove(waiter);
        bytes -= waiter.ticket().heldBytes();
    }
}
