package io.github.rpcresources.cpu.internal;

/** Something that work is billed to. Any thread may call these methods, and none of them blocks or throws. */
public interface Account {
    /** Adds measured work. {@code allocatedBytes} is negative where allocation could not be measured. */
    void charge(long cpuNanos, long allocatedBytes);

    /** Notes that some work is only being sampled, and adds the CPU put down to it, if any. */
    void chargeEstimate(long cpuNanos);

    /** Notes that some work could be neither measured nor estimated. */
    void markUnmeasured();

    /**
     * Returns whether this account's work comes so often and is so short that reading the CPU clock would add much to
     * it.
     */
    default boolean isBrief() {
        return false;
    }

    /** Returns whether work handed to another thread stays billed to this account. */
    default boolean followsWork() {
        return true;
    }

    /** Returns the account for a task that this account's work hands to a task group. */
    default Account forTask() {
        return this;
    }
}
