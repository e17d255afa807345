package io.github.rpcresources.cpu.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.util.internal.Clocks;
import org.jspecify.annotations.Nullable;

/** How far the process has been kept from the CPU in the last minute, where the system tells. Any thread may read it. */
final class CpuShortage {
    private final Clocks clocks;
    private final Rate periods;
    private final Rate throttledPeriods;
    private final Rate stalledNanos;

    CpuShortage(Clocks clocks, SlidingWindows windows) {
        this.clocks = clocks;
        this.periods = windows.rate(() -> clocks.contention().periods());
        this.throttledPeriods = windows.rate(() -> clocks.contention().throttledPeriods());
        this.stalledNanos = windows.rate(() -> clocks.contention().stalledNanos());
    }

    /** Returns null with no quota. */
    @Nullable
    Double throttledShare() {
        if (clocks.contention().periods() < 0) {
            return null;
        }
        double all = periods.perNano();
        return all <= 0 ? 0 : asShare(throttledPeriods.perNano() / all);
    }

    @Nullable
    Double pressure() {
        return clocks.contention().stalledNanos() < 0 ? null : asShare(stalledNanos.perNano());
    }

    /** The counters jump if the process is moved to another cgroup. */
    private static double asShare(double ratio) {
        return Math.max(0, Math.min(1, ratio));
    }

    void declareMeters(Meters meters) {
        if (throttledShare() != null) {
            meters.share(
                    "cpu.throttled",
                    "Share of the last minute's periods in which the process used up its CPU quota",
                    () -> requireNonNullElse(throttledShare(), 0.0));
        }
        if (pressure() != null) {
            meters.share(
                    "cpu.pressure",
                    "Share of the last minute in which some thread waited for a core",
                    () -> requireNonNullElse(pressure(), 0.0));
        }
    }
}
