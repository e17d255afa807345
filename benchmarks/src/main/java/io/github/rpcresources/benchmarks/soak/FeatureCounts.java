package io.github.rpcresources.benchmarks.soak;

import io.github.rpcresources.JobSnapshot;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Counts, in the server's process, how often each feature has taken part in the soak. */
final class FeatureCounts {
    /** These callers would have meters even without {@code metrics.callers}. */
    private static final List<String> ALWAYS_METERED =
            List.of("other", Soak.WEIGHTED_CALLER, Soak.CPU_CAPPED_CALLER, Soak.RATE_CAPPED_CALLER);

    private final RpcResources resources;
    private final MeterRegistry meters;
    private final SoakedJob job;
    private final SoakedRelay relay;

    FeatureCounts(RpcResources resources, MeterRegistry meters, SoakedJob job, SoakedRelay relay) {
        this.resources = resources;
        this.meters = meters;
        this.job = job;
        this.relay = relay;
    }

    /** Asks a child process for its counts, which it gives in the form of {@link #toLine}. */
    static Map<String, Long> of(Child child) throws IOException {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (String entry : child.ask("features").split(";", -1)) {
            String[] pair = entry.split("=", 2);
            counts.put(pair[0], Long.parseLong(pair[1]));
        }
        return counts;
    }

    static String toLine(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(Collectors.joining(";"));
    }

    Map<String, Long> read() {
        ResourcesSnapshot all = resources.snapshot();
        List<BatchingSnapshot.Method> batched = all.batching().methods();
        List<StreamsSnapshot.Method> streams = all.streams().methods();
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put("Calls that waited for a slot", all.slots().get(0).waited());
        counts.put("Calls stopped", sum(all.methods(), MethodSnapshot::stopped));
        counts.put("Tasks completed", sum(all.executor().groups(), ExecutorSnapshot.Group::completed));
        counts.put("Calls batched", all.batching().calls().count());
        counts.put("Messages batched", sum(batched, BatchingSnapshot.Method::messages));
        counts.put("Messages read ahead", sum(batched, BatchingSnapshot.Method::readAheadMessages));
        counts.put("Sightings of a held sender", job.heldSendersSeen.sum());
        counts.put("Streams ended by memory-limit", sum(streams, StreamsSnapshot.Method::endedByMemoryLimit));
        counts.put("Streams ended by stall-timeout", sum(streams, StreamsSnapshot.Method::endedByStallTimeout));
        counts.put("Calls refused by cpu-limit", refused(all, RefusalReason.CPU_LIMIT));
        counts.put("Calls refused by calls-per-second", refused(all, RefusalReason.CALLS_PER_SECOND));
        counts.put("Calls in the meters of metrics.callers", callsOfCallersWithNoEntry());
        counts.put("Outgoing calls that carried their caller", relay.callersPassedOn.sum());
        counts.put("Runs of the scheduled job", sum(all.jobs(), JobSnapshot::runs));
        return counts;
    }

    private long callsOfCallersWithNoEntry() {
        return (long) meters.find("rpc.resources.caller.calls").functionCounters().stream()
                .filter(calls ->
                        !ALWAYS_METERED.contains(String.valueOf(calls.getId().getTag("caller"))))
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    private static long refused(ResourcesSnapshot all, RefusalReason reason) {
        return sum(all.methods(), method -> method.rejectedByReason().getOrDefault(reason, 0L));
    }

    private static <T> long sum(List<T> rows, ToLongFunction<T> figure) {
        return rows.stream().mapToLong(figure).sum();
    }
}
