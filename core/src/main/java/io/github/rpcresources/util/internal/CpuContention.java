package io.github.rpcresources.util.internal;

/**
 * The system's running totals of how this process has been kept from the CPU. One that it does not give is negative.
 *
 * @param periods the periods of its CPU quota in which the process ran
 * @param throttledPeriods those in which it used the quota up, and was stopped
 * @param stalledNanos the time for which some thread was waiting for a core, in its cgroup or else on the whole machine
 */
public record CpuContention(long periods, long throttledPeriods, long stalledNanos) {
    static final CpuContention UNKNOWN = new CpuContention(-1, -1, -1);
}
