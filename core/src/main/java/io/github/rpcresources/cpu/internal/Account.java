package io.github.rpcresources.cpu.internal;

/** Something that work is billed to. Any thread may call these methods, and none of them blocks or throws. */
public interface Account {
    /** Adds measured work. {@code allocatedBytes} is negative where allocation could not be measured. */
    void charge(long cpuNanos, long allocatedBytes);

    /** Notes that work is running on a virtual thread, and adds the CPU that sampling put down to it, if any. */
    void chargeEstimate(long cpuNanos);

    /** Notes that some work could be neither measured nor estimated. */
    void markUnmeasured();

    /** Returns whether work handed to another thread stays billed to this account. */
    default boolean followsWork() {
        return true;
    }
}
