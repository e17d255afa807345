package io.github.rpcresources.call.internal;

import io.github.rpcresources.JobSnapshot;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.cpu.internal.OperationAccount;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import io.github.rpcresources.time.internal.TimeSplit;
import io.github.rpcresources.time.internal.TimeTotals;
import io.github.rpcresources.util.internal.Nanos;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the snapshots of methods, routes and jobs. A route's and a job's are parts of what a method's would be. */
final class OperationViews {
    private OperationViews() {}

    static MethodSnapshot ofMethod(OperationStats row, Priority priority, @Nullable Boolean batched) {
        OperationAccount account = row.account();
        Map<RefusalReason, Long> refusals = row.refusals().totalsByReason();
        Map<String, Long> failures = row.time().failedByStatus();
        TimeTotals minute = row.time().lastMinute();
        TimeSplit split = minute.split();
        MethodBacklogs backlogs = row.backlogs();
        double callsPerSecond = row.callsPerSecond();
        Double cpuSeconds = account == null ? null : account.knownCpuSeconds();
        OperationAccount known = cpuSeconds == null ? null : account;
        return new MethodSnapshot(
                row.name(),
                row.type(),
                priority,
                row.calls(),
                row.inFlight(),
                refusals.values().stream().mapToLong(Long::longValue).sum(),
                row.messages(),
                row.unmeasuredCalls(),
                cpuSeconds,
                known == null ? null : known.cores(),
                account == null ? null : account.knownAllocatedBytes(),
                account == null ? null : Nanos.toSeconds(account.estimatedCpuNanos()),
                account == null ? null : Nanos.toSeconds(account.traffic().estimatedNanos()),
                account == null ? Distribution.EMPTY : account.cpuNanosPerCall().lastMinuteMicros(),
                row.waitNanos().lastMinuteMicros(),
                known == null ? null : Nanos.toSeconds(known.abandonedNanos()),
                row.stopped(),
                row.wouldStop(),
                refusals,
                batched,
                row.time().durationNanos().lastMinuteMicros(),
                failures.values().stream().mapToLong(Long::longValue).sum(),
                failures,
                minute.closed() == 0 ? null : Math.min(1, (double) minute.failed() / minute.closed()),
                callsPerSecond,
                split.byKind(),
                split.named(),
                known == null || callsPerSecond == 0 ? null : known.lateCores() * 1e6 / callsPerSecond,
                account == null ? null : Nanos.toSeconds(account.estimateErrorNanos()),
                row.unmeasuredAllocationCalls(),
                backlogs == null ? Long.valueOf(0) : backlogs.unsentBytes(),
                backlogs == null ? 0 : backlogs.stalledStreams(),
                row.refusals().lastMinute(),
                account == null ? null : account.bytesPerCall(),
                row.isHousekeeping());
    }

    static RouteSnapshot ofRoute(OperationStats route) {
        MethodSnapshot row = ofMethod(route, route.latestPriority(), null);
        return new RouteSnapshot(
                row.name(),
                row.priority(),
                row.calls(),
                row.inFlight(),
                row.rejected(),
                row.cpuSeconds(),
                row.cores(),
                row.allocatedBytes(),
                row.cpuMicrosPerCall(),
                row.waitMicros(),
                row.rejectedByReason(),
                row.estimatedCpuSeconds(),
                row.durationMicros(),
                row.failed(),
                row.failedByStatus(),
                row.failedShare(),
                row.callsPerSecond(),
                row.time(),
                row.waitedFor(),
                row.lateCpuMicrosPerCall(),
                row.estimatedCpuErrorSeconds(),
                row.unmeasuredAllocationCalls(),
                row.refusals(),
                row.allocatedBytesPerCall(),
                row.housekeeping());
    }

    static JobSnapshot ofJob(OperationStats job) {
        MethodSnapshot row = ofMethod(job, Priority.NORMAL, null);
        return new JobSnapshot(
                row.name(),
                row.calls(),
                row.inFlight(),
                row.failed(),
                row.failedShare(),
                row.callsPerSecond(),
                row.cpuSeconds(),
                row.cores(),
                row.allocatedBytes(),
                row.estimatedCpuSeconds(),
                row.estimatedCpuErrorSeconds(),
                row.unmeasuredAllocationCalls(),
                row.cpuMicrosPerCall(),
                row.durationMicros(),
                row.time(),
                row.waitedFor(),
                row.allocatedBytesPerCall());
    }
}
