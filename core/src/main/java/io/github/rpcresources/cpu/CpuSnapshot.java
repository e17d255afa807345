package io.github.rpcresources.cpu;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.time.TimeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the process's CPU has gone since startup. Methods, tasks, scopes, transport and the unattributed rest add up to
 * {@code processSeconds}. That rest is divided into {@code routeSeconds}, {@code jobSeconds}, {@code threads} and {@code unexplainedSeconds}.
 *
 * @param availableCores the container's CPU quota, which may be fractional, or else the processor count
 * @param processSeconds null where the JVM cannot tell, and then {@code unattributedSeconds} is too
 * @param cores the cores that the process used over the last minute, if known
 * @param methodSeconds the sum of the methods' CPU, work that task groups did for RPCs included
 * @param taskSeconds task groups' work that belongs to no RPC or scope
 * @param transportSeconds event-loop threads, less any callbacks that ran on them
 * @param callers the heaviest callers and the configured ones, and a last row called {@code other}; empty if nothing
 *     names callers
 * @param runningCalls the costliest and then the oldest calls that are open, or abandoned and still at work
 * @param routeSeconds HTTP requests and the work that they handed on, less what {@code taskSeconds} holds
 * @param threads the CPU outside any call, task or scope, by the threads that used it, most first
 * @param unexplainedSeconds what has no name; null where {@code processSeconds} is
 * @param jobSeconds scheduled methods and listeners, less what {@code taskSeconds} holds
 * @param throttledShare of the last minute's periods of the CPU quota, those in which it ran out; null with no quota
 * @param pressure the share of the last minute in which some thread waited for a core, in the process's cgroup or else on
 *     the whole machine; null where the system does not tell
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
        List<RunningCall> runningCalls,
        double routeSeconds,
        List<ThreadPool> threads,
        @Nullable Double unexplainedSeconds,
        double jobSeconds,
        @Nullable Double throttledShare,
        @Nullable Double pressure) {

    /**
     * The threads whose names differ only in their numbers, ended ones included, and the CPU that they used outside any call, task or scope.
     *
     * @param cores the same over the last minute
     */
    public record ThreadPool(String name, ThreadKind kind, double cpuSeconds, double cores) {}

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
     * @param callsPerSecond over the last minute, refused ones included
     * @param cpuLimit its cap, as a setting would have it, or the one that it shares under {@code other}; null with none
     * @param callsPerSecondLimit likewise
     * @param demandShare its part of the last minute's work that found no slot free, by the usual run time of each call. It is null
     *     if all found one
     * @param heavy whether it flooded the server in the last minute. It had two thirds of that work, and either a tenth of its calls
     *     were refused a slot, or that share was twice its share of the calls
     * @param entry the prefix of its settings, such as {@code callers.acme}, or a free one if it has none. It is null if no property
     *     can name this caller, or if an entry would free it from the cap of {@code other}
     */
    public record Caller(
            String name,
            long calls,
            double cpuSeconds,
            double cores,
            long rejected,
            Distribution waitMicros,
            double weight,
            double callsPerSecond,
            long rejectedLastMinute,
            @Nullable String cpuLimit,
            @Nullable Double callsPerSecondLimit,
            @Nullable Double demandShare,
            boolean heavy,
            @Nullable String entry) {}

    /**
     * A call that is still open or still being worked for, and its cost so far.
     *
     * @param id what to cancel the call by
     * @param thread a thread that is working for it at this moment, if any
     * @param abandoned whether it has been cancelled or stopped, so that nobody waits for its work
     * @param state what it is doing at this moment. {@code CPU} includes waiting for a core
     * @param waitingFor the {@linkplain io.github.rpcresources.time.WaitedFor#name name} of what it waits for, if known
     * @param traceId that of its span, if the app traces
     * @param unsentBytes replies that its client has yet to read
     * @param stalled whether none of those has left for two seconds
     * @param cancel what cancelling it would do, or null if it cannot be cancelled
     */
    public record RunningCall(
            String method,
            @Nullable String caller,
            double cpuSeconds,
            double ageSeconds,
            @Nullable String id,
            @Nullable String thread,
            boolean abandoned,
            TimeKind state,
            @Nullable String waitingFor,
            @Nullable String traceId,
            long unsentBytes,
            boolean stalled,
            @Nullable CancelEffect cancel) {}
}
