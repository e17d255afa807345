package io.github.rpcresources;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.streams.StreamsSnapshot;
import java.util.List;

/**
 * All the figures at one moment. Counters and totals in seconds run from startup; cores, utilization and distributions
 * cover the last minute. An unknown figure is null.
 *
 * <p>Later releases may add components to these records, so read them by their accessors, not by record patterns.
 *
 * @param methods the served methods, most CPU first
 * @param routes the HTTP routes that have been requested, most CPU first
 * @param jobs the scheduled methods and message listeners that have run, most CPU first
 */
public record ResourcesSnapshot(
        CpuSnapshot cpu,
        List<MethodSnapshot> methods,
        List<SlotPoolSnapshot> slots,
        ExecutorSnapshot executor,
        BatchingSnapshot batching,
        List<Advice> advice,
        List<RouteSnapshot> routes,
        List<JobSnapshot> jobs,
        Verdict verdict,
        StreamsSnapshot streams) {}
