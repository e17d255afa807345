package io.github.rpcresources.cpu.internal;

import org.jspecify.annotations.Nullable;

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

    /** Returns the name of the method, route or scope that is billed, if there is one. */
    default @Nullable String owner() {
        return null;
    }

    /** Returns whether this is a call's account, and the call has ended. */
    default boolean hasEnded() {
        return false;
    }

    /** Returns whether the call ended so long ago that whatever it started now runs for its own sake. */
    default boolean isLongOver() {
        return false;
    }

    /** Returns the account of the one call that this stands for, if it does. */
    default @Nullable CallAccount callAccount() {
        return null;
    }

    /** Hears that a thread has begun to work on this account. */
    default void noteWorker(AccountStack worker) {}

    /** Returns the account for a task that this account's work hands to a task group. */
    default Account forTask() {
        return this;
    }
}
