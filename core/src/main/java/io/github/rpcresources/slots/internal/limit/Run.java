package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;

/** One call that an {@link Allowance} times. */
public final class Run {
    static final long RUNNING = 0;

    /** Its handler never ran, so it says nothing. */
    private static final long VOID = -1;

    final long startNanos;
    final Priority priority;
    final long deadlineNanos;

    /** The method's calls that held a slot as this one started, itself included. */
    final int running;

    /** The greater of that and the same count at its end. This and {@link #cpuNanos} are published by {@link #nanos}. */
    int mostRunning;

    long cpuNanos;

    /** How long it took, or one of the two constants. */
    volatile long nanos = RUNNING;

    Run(long startNanos, int running, Priority priority, long deadlineNanos) {
        this.startNanos = startNanos;
        this.running = running;
        this.priority = priority;
        this.deadlineNanos = deadlineNanos;
    }

    void end(int runningAtEnd, long usedCpuNanos, long now) {
        mostRunning = Math.max(running, runningAtEnd);
        cpuNanos = Math.max(0, usedCpuNanos);
        nanos = Math.max(1, now - startNanos);
    }

    public void discard() {
        nanos = VOID;
    }
}
