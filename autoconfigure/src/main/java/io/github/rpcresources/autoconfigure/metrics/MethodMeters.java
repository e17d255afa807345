package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.internal.Engine;
import io.micrometer.core.instrument.Tags;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The meters of each served method. There may be hundreds of methods, so each new meter here must earn its place. */
final class MethodMeters {
    /** Histograms are most of a method's series, so past this many methods they wait for its first call. */
    private static final int MAX_IDLE_HISTOGRAMS = 200;

    private MethodMeters() {}

    static void bind(Engine engine, Meters meters) {
        Set<MethodStats> withHistograms = ConcurrentHashMap.newKeySet();
        Consumer<MethodStats> histograms = method -> {
            if (withHistograms.add(method)) {
                bindHistograms(method, meters.of(method, Meters.methodTags(method.name())));
            }
        };
        engine.methods().stats().watch(method -> {
            Tags tags = Meters.methodTags(method.name());
            bindCalls(meters.of(method, tags));
            MethodAccount account = method.account();
            if (account != null) {
                bindCost(meters.of(account, tags));
            }
            if (withHistograms.size() < MAX_IDLE_HISTOGRAMS) {
                histograms.accept(method);
            }
        });
        engine.methods().called().watch(histograms);
    }

    private static void bindCalls(Meters.Source<MethodStats> meters) {
        meters.count("method.calls", "Calls started, refused ones included", MethodStats::calls);
        meters.gauge("method.active", "Calls that have not ended", MethodStats::inFlight);
        meters.count("method.rejected", "Calls that got no slot", MethodStats::rejected);
        meters.count("method.stopped", "Calls ended by a budget or an operator", MethodStats::stopped);
        meters.count("method.messages", "Messages sent and received", MethodStats::messages);
    }

    private static void bindHistograms(MethodStats method, Meters.Source<MethodStats> meters) {
        meters.histogram(
                "method.wait", "Time that each call waited for a slot", BucketLayout.METHOD_WAIT, method.waitNanos());
        MethodAccount account = method.account();
        if (account != null) {
            meters.histogram("method.call.cpu", "CPU time of each call", BucketLayout.CPU, account.cpuNanosPerCall());
        }
    }

    private static void bindCost(Meters.Source<MethodAccount> meters) {
        meters.seconds("method.cpu", "CPU time billed to the method", MethodAccount::cpuNanos);
        meters.seconds(
                "method.cpu.estimated",
                "The part of the method's CPU time that was sampled, as on virtual threads",
                MethodAccount::estimatedCpuNanos);
        meters.seconds(
                "method.transport",
                "Estimate of the method's share of the event loops' CPU time",
                from -> from.traffic().estimatedNanos());
        meters.seconds(
                "method.cpu.abandoned",
                "The part of the method's CPU time that was used after a cancel, a deadline or a stop",
                MethodAccount::abandonedNanos);
        meters.bytes("method.allocated", "Heap allocated by the method", MethodAccount::allocatedBytes);
        meters.count(
                "method.unmeasured",
                "Calls with work that could be neither measured nor estimated",
                MethodAccount::unmeasuredCalls);
    }
}
