package io.github.rpcresources;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalCount;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.WaitedFor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one served method has cost. CPU and allocation are null while the ledger is off, or where none of the method's
 * work could be measured.
 *
 * @param type {@code unary}, {@code client-streaming}, {@code server-streaming} or {@code bidi-streaming}; null for
 *     the {@code other} row
 * @param calls calls started, refused ones included
 * @param messages messages sent and received
 * @param unmeasuredCalls ended calls, some of whose work could be neither measured nor estimated
 * @param estimatedCpuSeconds the part of {@code cpuSeconds} that was sampled, as it is on virtual threads
 * @param estimatedTransportSeconds the method's share of the event loops' CPU, which is not in {@code cpuSeconds}
 * @param waitMicros how long calls waited for a thread and a slot
 * @param abandonedCpuSeconds the part of {@code cpuSeconds} that was used after a cancel, a deadline or a stop
 * @param stopped calls that were ended by their timeout or their CPU budget, or cancelled by id
 * @param wouldStop calls that went past a budget in a dry run
 * @param rejectedByReason the parts of {@code rejected} that are not zero
 * @param batched whether the settings have its new streams batched; null for a unary method
 * @param durationMicros from each call's arrival to its close, refused ones apart
 * @param failed calls that did not end well, refusals apart; cancels and missed deadlines included
 * @param failedByStatus the same, by their gRPC status
 * @param failedShare the part of the last minute's closed calls that failed; null if none closed
 * @param callsPerSecond the calls that started, over the last minute
 * @param time the shares of the last minute's call time, that of open calls included. They add up to 1, unless there was none
 * @param waitedFor the largest parts of {@code time} that have a name, largest first
 * @param lateCpuMicrosPerCall the last minute's CPU for calls that had ended, as of tasks that outlive them, for each call that
 *     started. It is in {@code cpuSeconds} and not in {@code cpuMicrosPerCall}
 * @param estimatedCpuErrorSeconds how far {@code estimatedCpuSeconds} may be off, either way
 * @param unmeasuredAllocationCalls ended calls whose allocation is missing from {@code allocatedBytes}, wholly or in part, as on
 *     virtual threads
 * @param unsentBytes replies that clients have yet to read; null if its transport does not show that, as in process
 * @param stalledStreams calls that have bytes unsent, and have sent none for two seconds
 * @param refusals those of the last minute by their cause, most first
 * @param allocatedBytesPerCall the last minute's mean, over the calls that reached their handler and were measured
 * @param housekeeping whether its calls only ask about the server, as health checks and reflection do
 */
public record MethodSnapshot(
        String name,
        @Nullable String type,
        Priority priority,
        long calls,
        long inFlight,
        long rejected,
        long messages,
        long unmeasuredCalls,
        @Nullable Double cpuSeconds,
        @Nullable Double cores,
        @Nullable Long allocatedBytes,
        @Nullable Double estimatedCpuSeconds,
        @Nullable Double estimatedTransportSeconds,
        Distribution cpuMicrosPerCall,
        Distribution waitMicros,
        @Nullable Double abandonedCpuSeconds,
        long stopped,
        long wouldStop,
        Map<RefusalReason, Long> rejectedByReason,
        @Nullable Boolean batched,
        Distribution durationMicros,
        long failed,
        Map<String, Long> failedByStatus,
        @Nullable Double failedShare,
        double callsPerSecond,
        Map<TimeKind, Double> time,
        List<WaitedFor> waitedFor,
        @Nullable Double lateCpuMicrosPerCall,
        @Nullable Double estimatedCpuErrorSeconds,
        long unmeasuredAllocationCalls,
        @Nullable Long unsentBytes,
        int stalledStreams,
        List<RefusalCount> refusals,
        @Nullable Double allocatedBytesPerCall,
        boolean housekeeping) {}
