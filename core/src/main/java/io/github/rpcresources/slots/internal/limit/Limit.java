package io.github.rpcresources.slots.internal.limit;

import org.jspecify.annotations.Nullable;

/** Decides how many slots a pool has. Who waits for them is none of its business. Safe for any number of threads. */
public interface Limit {
    int NONE = Integer.MAX_VALUE;

    static Limit fixed(int slots) {
        return () -> slots;
    }

    int current();

    /** Returns false while the limit may only delay calls. A call that can wait no longer must then be let past it. */
    default boolean mayRefuse() {
        return true;
    }

    /** Returns the slots up to which an arrival may go ahead of the queue, or 0 if it must take its turn. */
    default int reserveFor(MethodTimes method) {
        return 0;
    }

    /** Returns how many critical calls may run whatever others hold, as when a limit has dropped and they drain. */
    default int criticalSlots() {
        return 0;
    }

    /** Returns why the limit is what it is, in words, or null if somebody set it. */
    default @Nullable String reason() {
        return null;
    }

    /**
     * Learns from a call that is about to return its slot.
     *
     * @param runNanos the time for which it held the slot
     * @param cpuNanos the CPU that it used, or -1 if unknown
     * @param allowedNanos the time that it had left until its deadline when it got the slot
     * @param inUse the slots in use, its own included
     */
    default void onSample(MethodTimes method, long runNanos, long cpuNanos, long allowedNanos, int inUse, long now) {}

    /** Learns that time has passed, in which perhaps no call has ended. */
    default void onTime(int inUse, long now) {}
}
