package io.github.rpcresources;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.WaitedFor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one scheduled method or message listener has cost. A field means what a {@link MethodSnapshot}'s of that name does.
 *
 * @param runs the runs that have started. A listener has one for each message or batch
 * @param running those that have not ended
 * @param failed the runs that threw
 */
public record JobSnapshot(
        String name,
        long runs,
        long running,
        long failed,
        @Nullable Double failedShare,
        double runsPerSecond,
        @Nullable Double cpuSeconds,
        @Nullable Double cores,
        @Nullable Long allocatedBytes,
        @Nullable Double estimatedCpuSeconds,
        @Nullable Double estimatedCpuErrorSeconds,
        long unmeasuredAllocationRuns,
        Distribution cpuMicrosPerRun,
        Distribution durationMicros,
        Map<TimeKind, Double> time,
        List<WaitedFor> waitedFor,
        @Nullable Double allocatedBytesPerRun) {}
