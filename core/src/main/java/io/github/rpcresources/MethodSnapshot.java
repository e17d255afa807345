package io.github.rpcresources;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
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
        @Nullable Boolean batched) {}
