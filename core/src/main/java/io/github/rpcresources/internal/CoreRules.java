package io.github.rpcresources.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.internal.BudgetRules;
import io.github.rpcresources.advice.internal.CallReport;
import io.github.rpcresources.advice.internal.CallRules;
import io.github.rpcresources.advice.internal.CallerRules;
import io.github.rpcresources.advice.internal.CallerSetupRules;
import io.github.rpcresources.advice.internal.CapRules;
import io.github.rpcresources.advice.internal.ChannelSetupRules;
import io.github.rpcresources.advice.internal.EventLoopRules;
import io.github.rpcresources.advice.internal.ExecutorSetupRules;
import io.github.rpcresources.advice.internal.GroupRules;
import io.github.rpcresources.advice.internal.MethodSetupRules;
import io.github.rpcresources.advice.internal.PoolRules;
import io.github.rpcresources.advice.internal.SlotUseRules;
import io.github.rpcresources.advice.internal.StreamRules;
import io.github.rpcresources.advice.internal.UnbilledCpuRules;
import io.github.rpcresources.advice.internal.UnsentRules;
import io.github.rpcresources.advice.internal.WakeUpRules;
import io.github.rpcresources.advice.internal.WorkerRules;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.caps.internal.CapRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.RecentCallers;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Probe;
import io.github.rpcresources.spi.Propagated;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lists core's rules of advice, those about RPCs first, and hands each the values that it needs beside the facts. */
final class CoreRules {
    private CoreRules() {}

    static void addTo(
            Advisor advisor,
            WiringNotes wiring,
            Ledger ledger,
            CapRegistry caps,
            Batching batching,
            Supplier<List<CallReport>> reports,
            List<Probe<?>> probes) {
        advisor.add(Topic.RUNNING, facts -> aboutCalls(facts, ledger.callers().lastMinute(), reports.get()));
        advisor.add(Topic.RUNNING, UnsentRules::advise);

        advisor.add(Topic.RUNNING, SlotUseRules::advise);
        advisor.add(Topic.RUNNING, BudgetRules::advise);
        advisor.add(Topic.RUNNING, EventLoopRules::advise);
        advisor.add(
                Topic.RUNNING,
                facts -> UnbilledCpuRules.advise(facts, ledger.strayWork().poolByMethod()));
        advisor.add(
                Topic.RUNNING,
                facts -> WakeUpRules.advise(
                        facts, batching.calls().servers(), batching.calls().isWanted()));
        advisor.add(Topic.RUNNING, StreamRules::advise);
        advisor.add(Topic.RUNNING, WorkerRules::advise);
        advisor.add(Topic.RUNNING, GroupRules::advise);
        advisor.add(Topic.RUNNING, facts -> CapRules.advise(facts, caps.storeTrouble()));
        probes.forEach(probe -> advisor.add(Topic.RUNNING, probe));
        advisor.add(
                Topic.RUNNING,
                facts -> batching.probe().map(probe -> probe.advise(facts)).orElse(List.of()));
        advisor.add(
                Topic.SETUP,
                facts -> MethodSetupRules.advise(facts, wiring.methods(), wiring.propagates(Propagated.PRIORITY)));
        advisor.add(Topic.SETUP, facts -> CallerSetupRules.advise(facts, wiring.callers()));
        advisor.add(Topic.SETUP, facts -> ExecutorSetupRules.advise(facts, wiring.executors()));
        advisor.add(Topic.SETUP, facts -> ChannelSetupRules.advise(wiring.channels()));
    }

    /** One overload shows in a caller, a pool and the methods that wait for it, so these rules build on each other. */
    private static List<Advice> aboutCalls(Facts facts, RecentCallers callers, List<CallReport> reports) {
        Map<String, Advice> byPool = PoolRules.advise(facts);
        CallerRules.blame(facts, callers).ifPresent(heavy -> byPool.put(SlotPoolRegistry.SERVER, heavy));
        return Stream.of(byPool.values(), CallRules.advise(facts, reports, byPool), CallerRules.noNames(facts, callers))
                .flatMap(Collection::stream)
                .toList();
    }
}
