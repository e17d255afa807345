package io.github.rpcresources.cpu;

import io.github.rpcresources.metrics.Distribution;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the process's CPU has gone since startup. The five parts add up to {@code processSeconds}.
 *
 * @param availableCores the container's CPU quota, which may be fractional, or else the processor count
 * @param processSeconds null where the JVM cannot tell, and then {@code unattributedSeconds} is too
 * @param cores the cores that the process used over the last minute, if known
 * @param methodSeconds the sum of the methods' CPU, work that task groups did for RPCs included
 * @param taskSeconds task groups' work that belongs to no RPC or scope
 * @param transportSeconds event-loop threads, less any callbacks that ran on them
 * @param callers the heaviest callers and the configured ones, and a last row called {@code other}; empty if nothing
 *     names callers
 * @param runningCalls the costliest calls that have not ended
 */
public record CpuSnapshot(
        double availableCores,
        @Nullable Double processSeconds,
        @Nullable Double cores,
        double methodSeconds,
        double taskSeconds,
        double scopeSeconds,
        double transportSeconds,
        @Nullable Double unattributedSeconds,
        List<TransportThread> transportThreads,
        List<Scope> scopes,
        List<Caller> callers,
        List<RunningCall> runningCalls) {

    /** An event-loop thread, and the share of one core that it used over the last minute. */
    public record TransportThread(String name, double utilization) {}

    /** The work billed to one name. A figure that could never be measured is null. */
    public record Scope(
            String name,
            @Nullable Double cpuSeconds,
            @Nullable Long allocatedBytes) {}

    /**
     * One caller's figures, for as long as its name has been remembered.
     *
     * @param calls those that have ended, refused ones included
     * @param cores the cores that it used over the last minute
     * @param waitMicros its calls' waits for a slot in the last minute
     */
    public record Caller(
            String name,
            long calls,
            double cpuSeconds,
            double cores,
            long rejected,
            Distribution waitMicros,
            double weight) {

        /** Creates the figures of a caller of weight 1 that has not called lately, and was never refused. */
        public Caller(String name, long calls, double cpuSeconds) {
            this(name, calls, cpuSeconds, 0, 0, Distribution.EMPTY, 1);
        }
    }

    /** A call that is still open, and its cost so far. */
    public record RunningCall(String method, @Nullable String caller, double cpuSeconds, double ageSeconds) {}
}
