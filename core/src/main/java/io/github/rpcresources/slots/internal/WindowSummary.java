package io.github.rpcresources.slots.internal;

/**
 * What one {@link SampleWindow} showed.
 *
 * @param inUse the mean number of slots in use
 * @param busy the part of that which the calls that ended account for; the rest is streams and calls that run on
 * @param slowdown how many times longer calls took than their baselines
 * @param error the standard error of {@code slowdown}, as a share of it
 * @param cpuShare the share of the baselines that is measured CPU
 * @param fullShare the share of calls that ended with every slot in use
 * @param refusedPerCall refusals for each call that ended
 * @param cpuSaturated whether the process used nearly all the CPU that it may, in this window or just before
 */
record WindowSummary(
        long spanNanos,
        double inUse,
        double busy,
        double slowdown,
        double error,
        double cpuShare,
        double fullShare,
        double refusedPerCall,
        boolean cpuBusy,
        boolean cpuSaturated) {

    /** Returns the slots that would have done the same work with no congestion, by Little's law. */
    double useful() {
        return busy / slowdown;
    }

    /** Returns the slots held by work that gave no sample, and that a lower limit would not move. */
    double held() {
        return inUse - busy;
    }

    /** Returns whether the limit often made callers wait. */
    boolean limitBinds() {
        return fullShare > 0.25;
    }

    /** Returns whether more is offered than the limit lets through. */
    boolean overloaded() {
        return fullShare > 0.95 || (limitBinds() && refusedPerCall > 0.1);
    }

    /** Returns this reading as it would have been with baselines this many times longer. */
    WindowSummary rebased(double factor) {
        return new WindowSummary(
                spanNanos,
                inUse,
                busy,
                Math.max(1, slowdown / factor),
                error,
                cpuShare,
                fullShare,
                refusedPerCall,
                cpuBusy,
                cpuSaturated);
    }
}
