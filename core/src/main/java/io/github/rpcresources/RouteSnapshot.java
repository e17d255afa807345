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
 * What one HTTP route has cost. CPU and allocation are null while the ledger is off, or where none of the route's work
 * could be measured.
 *
 * @param name the request method and the handler's pattern, as in {@code GET /orders/{id}}; {@code unmatched} for requests
 *     that reached no handler, and {@code other} for routes past the cap
 * @param priority that with which its latest request came to admission
 * @param calls requests whose route is known or which have ended, refused ones included
 * @param cpuSeconds with the work that its requests handed on, to task groups too
 * @param waitMicros how long requests waited for a thread and a slot
 * @param estimatedCpuSeconds the part of {@code cpuSeconds} that was sampled, as it is on virtual threads
 * @param durationMicros from each call's arrival to its close, refused ones apart
 * @param failed calls that did not end well, refusals apart; cancels and missed deadlines included
 * @param failedByStatus the same, by their HTTP status of 400 or more, or as {@code cancelled}
 * @param failedShare the part of the last minute's closed calls that failed; null if none closed
 * @param callsPerSecond the calls that started, over the last minute
 * @param time the shares of the last minute's call time, that of open calls included. They add up to 1, unless there was none
 * @param waitedFor the largest parts of {@code time} that have a name, largest first
 * @param lateCpuMicrosPerCall the last minute's CPU for calls that had ended, as of tasks that outlive them, for each call that
 *     started. It is in {@code cpuSeconds} and not in {@code cpuMicrosPerCall}
 * @param estimatedCpuErrorSeconds how far {@code estimatedCpuSeconds} may be off, either way
 * @param unmeasuredAllocationCalls ended calls whose allocation is missing from {@code allocatedBytes}, wholly or in part, as on
 *     virtual threads
 * @param refusals those of the last minute by their cause, most first
 * @param allocatedBytesPerCall the last minute's mean, over the calls that reached their handler and were measured
 * @param housekeeping whether its calls only ask about the server, as Actuator's requests do
 */
public record RouteSnapshot(
        String name,
        Priority priority,
        long calls,
        long inFlight,
        long rejected,
        @Nullable Double cpuSeconds,
        @Nullable Double cores,
        @Nullable Long allocatedBytes,
        Distribution cpuMicrosPerCall,
        Distribution waitMicros,
        Map<RefusalReason, Long> rejectedByReason,
        @Nullable Double estimatedCpuSeconds,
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
        List<RefusalCount> refusals,
        @Nullable Double allocatedBytesPerCall,
        boolean housekeeping) {}
