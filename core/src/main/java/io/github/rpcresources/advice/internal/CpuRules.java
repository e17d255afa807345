package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.function.Consumer;

/** Watches the process's CPU. Its verdict on saturation keeps the other rules from advising higher limits in vain. */
final class CpuRules {
    private static final double SATURATED = 0.85;

    private final Ledger ledger;
    private final UnbilledCpuRules unbilled;
    private final TimeInState saturation;
    private long lastProcessNanos;

    CpuRules(Ledger ledger, SlidingWindows windows) {
        this.ledger = ledger;
        this.unbilled = new UnbilledCpuRules(ledger, windows);
        this.saturation = new TimeInState(windows);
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
        unbilled.advise(cpu, out);
    }
}
