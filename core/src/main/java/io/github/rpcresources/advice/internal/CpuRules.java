package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Watches the process's CPU. Its verdict on saturation keeps the other rules from advising higher limits in vain. */
final class CpuRules {
    private static final double SATURATED = 0.85;
    private static final double UNATTRIBUTED_SHARE = 0.5;
    private static final double CORES_WORTH_EXPLAINING = 0.5;

    /** Until then the last minute includes startup, most of which is class loading and compiling. */
    private static final long WARM_AFTER_NANOS = TimeUnit.MINUTES.toNanos(3);

    private final Ledger ledger;
    private final Rate billedCores;
    private final TimeInState saturation;
    private final long startNanos;
    private long lastProcessNanos;

    CpuRules(Ledger ledger, SlidingWindows windows) {
        this.ledger = ledger;
        this.billedCores = windows.rate(ledger::billedNanos);
        this.saturation = new TimeInState(windows);
        this.startNanos = ledger.clocks().nanoTime();
        this.lastProcessNanos = ledger.clocks().processCpuNanos();
    }

    void observe(long elapsedNanos) {
        long processNanos = ledger.clocks().processCpuNanos();
        double cores = (double) (processNanos - lastProcessNanos) / elapsedNanos;
        lastProcessNanos = processNanos;
        saturation.observe(cores >= SATURATED * ledger.clocks().availableCores(), elapsedNanos);
    }

    /** An average over the minute would miss a flood that began ten seconds ago. */
    Headroom headroom() {
        if (saturation.isCurrent() && saturation.share() >= 0.15) {
            return Headroom.NONE;
        }
        return saturation.isCurrent() || saturation.share() >= 0.05 ? Headroom.DOUBTFUL : Headroom.SOME;
    }

    void advise(CpuSnapshot cpu, Consumer<Advice> out) {
        for (CpuSnapshot.TransportThread loop : cpu.transportThreads()) {
            if (loop.utilization() >= SATURATED) {
                out.accept(
                        new Advice(
                                loop.name(),
                                "This event loop used " + Formats.percent(loop.utilization())
                                        + " of a core in the last minute. Every call on its connections queues behind it.",
                                "Spread the load over more connections, and keep handlers off directExecutor. For streams of small messages, rpc-resources.batching.enabled should be true."));
            }
        }
        Double cores = cpu.cores();
        boolean warm = ledger.clocks().nanoTime() - startNanos >= WARM_AFTER_NANOS;
        if (ledger.isEnabled() && warm && cores != null && cores >= CORES_WORTH_EXPLAINING) {
            double share = 1 - billedCores.perNano() / cores;
            if (share >= UNATTRIBUTED_SHARE) {
                out.accept(
                        new Advice(
                                "cpu",
                                Formats.percent(share) + " of the " + Formats.number(cores)
                                        + " cores used in the last minute is unattributed.",
                                "Check the time spent in GC. Move background work into a group under rpc-resources.executor.groups, wrap your own executors in cpu().propagating(), or name other work with cpu().open()."));
            }
        }
    }
}
