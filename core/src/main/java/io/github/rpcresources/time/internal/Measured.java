package io.github.rpcresources.time.internal;

/** Some call time, and those of its measured parts that have no name. The parts may overlap. */
public record Measured(long callNanos, long gcNanos, long cpuNanos, long executorNanos) {
    static final Measured NONE = new Measured(0, 0, 0, 0);

    Measured minus(Measured earlier) {
        return new Measured(
                callNanos - earlier.callNanos,
                gcNanos - earlier.gcNanos,
                cpuNanos - earlier.cpuNanos,
                executorNanos - earlier.executorNanos);
    }
}
