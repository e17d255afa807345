package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.CallBatching;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Wiring.ServerExecutor;
import io.github.rpcresources.util.internal.Nanos;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Suggests batching calls when waking threads is a large share of the process. What the threads of grpc-java's default executor
 * use between callbacks is billed to nobody, and is mostly their going to sleep and waking. The waker's part comes on top.
 */
public final class WakeUpRules {
    private static final String DEFAULT_POOL = CallBatching.DEFAULT_THREADS + "N";
    private static final String BATCHING_POOL = CallBatching.OUR_THREADS + "N";

    private static final double LARGE_SHARE = 0.15;
    private static final double BUSY_PER_SECOND = 1000;

    /** With less in use, calls seldom come close enough together to share a wake-up. */
    private static final double BUSY_CORES = 0.5;

    /** A call has a few wake-ups. More than this is other work on those threads, such as parsing or the messages of streams. */
    private static final long MOST_NANOS_PER_CALL = 100_000;

    private WakeUpRules() {}

    /**
     * Gives the advice, if it is due.
     *
     * @param servers the executors that the app's servers are known to have
     * @param isSwitchedOn whether {@code batching.calls} is on already, so that the server must have been built by hand
     */
    public static List<Advice> advise(Facts facts, Set<ServerExecutor> servers, boolean isSwitchedOn) {
        if (!servers.equals(Set.of(ServerExecutor.DEFAULT))
                || !CpuSettings.of(facts.settings()).enabled()) {
            return List.of();
        }
        Series minute = facts.series().lastMinute();
        double share = (double) minute.get(CoreTotals.UNBILLED_CPU, DEFAULT_POOL)
                / (double) Math.max(1, minute.sum(CoreTotals.CPU));
        double cores = Nanos.toSeconds(minute.sum(CoreTotals.CPU)) / minute.secondsForRate(CoreTotals.CPU);
        if (cores < BUSY_CORES || share < LARGE_SHARE || !explains(minute, DEFAULT_POOL)) {
            return List.of();
        }
        String finding = Formats.percent(Math.min(1, share))
                + " of the process's CPU in the last minute went to these threads between calls, mostly on sleeping and waking."
                + " Each of " + Formats.number(callsPerSecond(minute)) + " calls a second wakes one.";
        String cure = isSwitchedOn || facts.transports().grpcStacks().isEmpty()
                ? "Pass GrpcResources.batchingExecutor() to the server builder's executor()"
                : "Set rpc-resources.batching.calls=true and restart";
        return List.of(new Advice(
                DEFAULT_POOL, finding, cure + ", so that calls that arrive together share a wake-up.", Map.of()));
    }

    /** Returns whether what a pool used for nobody is no more than it takes to be handed that many calls. */
    static boolean explains(Series minute, String pool) {
        return (pool.equals(DEFAULT_POOL) || pool.equals(BATCHING_POOL))
                && callsPerSecond(minute) >= BUSY_PER_SECOND
                && minute.get(CoreTotals.UNBILLED_CPU, pool) <= minute.sum(CoreTotals.CALLS) * MOST_NANOS_PER_CALL;
    }

    private static double callsPerSecond(Series minute) {
        return minute.sum(CoreTotals.CALLS) / minute.secondsForRate(CoreTotals.CALLS);
    }
}
