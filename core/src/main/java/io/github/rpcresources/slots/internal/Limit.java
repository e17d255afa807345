package io.github.rpcresources.slots.internal;

/** Decides how many slots a pool has. Who waits for them is none of its business. Safe for any number of threads. */
interface Limit {
    int NONE = Integer.MAX_VALUE;

    static Limit fixed(int slots) {
        return () -> slots;
    }

    int current();

    /**
     * Learns from a call that is about to return its slot.
     *
     * @param method the baseline of the call's method
     * @param runNanos the time for which it held the slot
     * @param cpuNanos the CPU that it used, or -1 if unknown
     * @param inUse the slots in use, its own included
     */
    default void onSample(LatencyBaseline method, long runNanos, long cpuNanos, int inUse, long now) {}

    /** Learns that time has passed, in which perhaps no call has ended. */
    default void onTime(int inUse, long now) {}
}
