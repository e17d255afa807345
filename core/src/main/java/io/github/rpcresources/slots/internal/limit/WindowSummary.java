package io.github.rpcresources.slots.internal.limit;

import java.util.Locale;

/**
 * What a window says of the <em>suspects</em>, the methods that take part in the congestion.
 *
 * @param calls the suspects' calls that ended
 * @param running those that hold a slot now
 * @param busy the slots that the suspects held, by Little's law
 * @param useful the slots that they would have held at the same throughput with no congestion
 * @param error the relative standard error of the {@link #slowdown}
 * @param cpuCores the cores that they were measured to use
 * @param lateShare the share of them that ran into their deadline
 * @param typicalRunNanos the run time of the calls that fill their slots, however many quicker ones there are
 */
record WindowSummary(
        long spanNanos,
        int calls,
        int running,
        double busy,
        double useful,
        double error,
        double cpuCores,
        double lateShare,
        long typicalRunNanos) {

    static final double MOSTLY = 0.5;

    /** At the limit, a bottleneck slows calls by the limit's headroom. Below this slowdown, there is no sign of one. */
    static final double CONGESTED = 1.2;

    /** Calls that spend less than this share of their time on the CPU need many slots to fill it. */
    private static final double MIN_CPU_SHARE = 0.125;

    /** Returns how many times as long as expected the calls took. */
    double slowdown() {
        return calls == 0 ? 1 : busy / useful;
    }

    /** Returns whether the calls show congestion that is more than chance. */
    boolean isClearlyCongested() {
        return slowdown() >= CONGESTED * (1 + 2 * error);
    }

    /** Returns whether the calls use at least so many cores, and need few slots to do that. */
    boolean isHeavy(double cores) {
        return cpuCores >= Math.max(cores, MIN_CPU_SHARE * useful);
    }

    /** Returns whether the calls, uncongested, would spend most of their time on the CPU. */
    boolean computes() {
        return calls > 0 && cpuCores >= MOSTLY * useful;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d calls in %d ms, %d running, slowdown %.2f (error %.2f), busy %.1f, useful %.1f,"
                        + " cores %.2f, late %.2f",
                calls,
                spanNanos / 1_000_000,
                running,
                slowdown(),
                error,
                busy,
                useful,
                cpuCores,
                lateShare);
    }
}
