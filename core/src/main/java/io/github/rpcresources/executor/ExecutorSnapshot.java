package io.github.rpcresources.executor;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The executor's figures at one moment.
 *
 * @param threads how many tasks may run at once
 * @param liveThreads the workers that exist now, idle and spare ones included
 * @param cpuLimit the limit for all groups together in cores, or null if there is none
 * @param giveWayCores the cores left to tasks that give way to RPCs, or null while RPCs restrict nothing
 */
public record ExecutorSnapshot(
        int threads,
        int liveThreads,
        @Nullable Double cpuLimit,
        @Nullable Double giveWayCores,
        List<Group> groups) {

    /** Copies the list. */
    public ExecutorSnapshot {
        groups = List.copyOf(groups);
    }

    /**
     * One task group. Counts and seconds run from startup; {@code cores} and distributions cover the last minute.
     *
     * @param queued tasks that have not started
     * @param running tasks that have started and not ended
     * @param paused those of the running tasks that are throttled or preempted now
     * @param completed tasks that returned normally
     * @param overruns tasks that ran far past a limit for want of a checkpoint
     * @param unmeasuredTasks tasks whose CPU could not be read, and is missing from {@code cpuSeconds}
     * @param cpuLimit in cores, or null if there is none
     * @param cpuSeconds includes work done for RPCs; null if the CPU clock never worked
     * @param throttledSeconds for how long a limit kept some task from running
     * @param throttledSecondsByReason the parts of {@code throttledSeconds} that are not zero
     * @param throttledBy the reason that holds the group back now, if any
     * @param memoryLimit in bytes, or null if there is none
     * @param allocatedBytes null if the JVM does not measure allocation
     * @param depth the queued and running tasks that each submission found
     * @param waitMicros the time from submission to start
     * @param throttledSecondsLastMinute for how long each reason held the group back in the last minute, of those that did
     */
    public record Group(
            String name,
            Priority priority,
            int queued,
            int running,
            int paused,
            long completed,
            long failed,
            long cancelled,
            long rejected,
            long overruns,
            long unmeasuredTasks,
            @Nullable Double cpuLimit,
            @Nullable Double cpuSeconds,
            @Nullable Double cores,
            double throttledSeconds,
            Map<String, Double> throttledSecondsByReason,
            @Nullable String throttledBy,
            @Nullable Long memoryLimit,
            long reservedBytes,
            @Nullable Long allocatedBytes,
            Distribution depth,
            Distribution waitMicros,
            Map<String, Double> throttledSecondsLastMinute) {
        /** Copies the maps, keeping their order. */
        public Group {
            throttledSecondsByReason = Collections.unmodifiableMap(new LinkedHashMap<>(throttledSecondsByReason));
            throttledSecondsLastMinute = Collections.unmodifiableMap(new LinkedHashMap<>(throttledSecondsLastMinute));
        }
    }
}
