package io.github.rpcresources.executor.internal;

/** Why a group has a task that may not run. Waiting for a free worker is not among these. */
public enum ThrottleReason {
    CPU_LIMIT("cpu-limit"),
    EXECUTOR_CPU_LIMIT("executor-cpu-limit"),
    ALLOCATION_PER_SECOND("allocation-per-second"),
    RPCS("rpcs"),
    HEAP_THRESHOLD("heap-threshold"),
    MEMORY_LIMIT("memory-limit"),
    MAX_CONCURRENCY("max-concurrency");

    private final String label;

    ThrottleReason(String label) {
        this.label = label;
    }

    /** Returns the name used in the endpoint and in meters. */
    public String label() {
        return label;
    }
}
