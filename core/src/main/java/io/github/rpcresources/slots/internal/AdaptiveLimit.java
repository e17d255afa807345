package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.Clocks;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A limit that stays a little above the concurrency at which throughput stops growing.
 *
 * <p>Each window of samples gives the slots that were <em>useful</em>: those that were busy, divided by how much
 * slower calls ran than their {@link LatencyBaseline}. The limit is that plus headroom. With nothing congested every slot is
 * useful, so the headroom makes the limit grow. Past the bottleneck's capacity, more slots only slow calls down, and
 * the useful number stays put.
 *
 * <p>Under lasting overload, a baseline can be neither trusted nor seen. So now and then, and before any large cut, the
 * limit <em>probes</em>: it drops below the useful number for one window and measures the baselines afresh. If
 * throughput did not fall, the bottleneck was still congested, and the probe goes deeper.
 */
final class AdaptiveLimit implements Limit {
    static final int MAX = 4096;

    private static final double HEADROOM = 0.5;

    /** With the CPU saturated, headroom for calls that mostly wait would fill up with calls that want a core. */
    private static final double SATURATED_HEADROOM = 0.2;

    /** Handing a slot over takes a thread's wake-up, which these cover. */
    private static final int SPARE_SLOTS = 2;

    /** Below this share of time on the CPU, many calls are waiting for something else, and need room to. */
    private static final double CPU_BOUND_SHARE = 0.4;

    private static final int MIN_PROBE = 2;
    private static final double PROBE_DEPTH = 0.7;

    private static final long PROBE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A probe costs throughput, so one whose window is long comes this many windows after the last. */
    private static final int WINDOWS_PER_PROBE = 15;

    /** Growing takes many steps, and the next undoes a wrong one, so it makes do with rougher readings. */
    private static final double MAX_ERROR_WHILE_GROWING = 0.15;

    private static final double MAX_ERROR = 0.06;
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Clocks clocks;
    private final boolean enforced;
    private final int resting;
    private volatile int current;

    @GuardedBy("this")
    private final SampleWindow window;

    /** The limit outside probes. */
    @GuardedBy("this")
    private double level;

    /** The highest level since the last probe. */
    @GuardedBy("this")
    private double peak;

    /** The level that the last probe left, or 0 if that probe is in doubt. */
    @GuardedBy("this")
    private double provenLevel;

    @GuardedBy("this")
    private boolean growing = true;

    /** Whether the window before this one was overloaded too, and gave no reason to grow. */
    @GuardedBy("this")
    private boolean onPlateau;

    /** What the running probe is compared with, or null if none runs. */
    @GuardedBy("this")
    private @Nullable WindowSummary beforeProbe;

    @GuardedBy("this")
    private long nextProbeNanos;

    @GuardedBy("this")
    private long typicalRunNanos;

    @GuardedBy("this")
    private boolean progress = true;

    @GuardedBy("this")
    private long stallStartNanos;

    @GuardedBy("this")
    private long processCpuAtStall;

    /** A limit that is not enforced changes nothing about the calls, so it cannot probe. */
    AdaptiveLimit(Clocks clocks, boolean enforced, LongSupplier refusals) {
        this.clocks = clocks;
        this.enforced = enforced;
        this.resting = (int) Math.min(MAX, Math.max(20, 4 * clocks.availableCores()));
        this.current = resting;
        this.level = resting;
        this.nextProbeNanos = clocks.nanoTime();
        this.window = new SampleWindow(clocks, refusals);
    }

    @Override
    public int current() {
        return current;
    }

    @Override
    public synchronized void onSample(LatencyBaseline method, long runNanos, long cpuNanos, int inUse, long now) {
        progress = true;
        window.add(method, runNanos, cpuNanos, inUse, inUse >= current, now);
        closeWindowIfComplete(now);
    }

    /** Raises a limit whose slots are all held by calls that neither end nor use the CPU, up to a bound. */
    @Override
    public synchronized void onTime(int inUse, long now) {
        closeWindowIfComplete(now);
        if (beforeProbe != null && inUse == 0) {
            abandonProbe(now);
        }
        if (progress || inUse < current) {
            progress = false;
            stallStartNanos = now;
            processCpuAtStall = inUse < current ? -1 : window.processCpuNanos();
        } else if (now - stallStartNanos >= Math.max(STALL_NANOS, 2 * typicalRunNanos)) {
            if (beforeProbe != null) {
                abandonProbe(now);
            } else if (!window.isCpuSaturated(processCpuAtStall, now - stallStartNanos)) {
                setLevel(Math.max(level, Math.min(level * (1 + HEADROOM), 4.0 * resting)));
            }
            window.restart(now);
            progress = true;
        }
    }

    @GuardedBy("this")
    private void closeWindowIfComplete(long now) {
        if (!window.isComplete(growing ? MAX_ERROR_WHILE_GROWING : MAX_ERROR, now)) {
            return;
        }
        WindowSummary reading = window.read(now);
        typicalRunNanos = window.typicalRunNanos();
        int before = current;
        if (beforeProbe != null) {
            window.teachBaselines(1);
            concludeProbe(beforeProbe.rebased(reading.slowdown()), reading, now);
        } else {
            window.teachBaselines(isFitToLearnFrom(reading) ? 0.3 : 0);
            adjust(reading, now);
        }
        // Calls that began under a very different limit say nothing about this one.
        boolean jumped = Math.abs(current - before) > before / 4 || beforeProbe != null;
        window.restart(jumped ? now + typicalRunNanos * (current > before ? 1 : 2) : now);
    }

    /** Baselines that learnt from congested calls would follow the congestion up, and the limit with them. */
    @GuardedBy("this")
    private boolean isFitToLearnFrom(WindowSummary reading) {
        // The bottleneck fills at two thirds of the limit, so below half of it calls run at their own pace.
        boolean calm = reading.inUse() <= level / 2 && !reading.cpuSaturated();
        boolean gotFaster = reading.slowdown() < 0.8 - reading.error();
        boolean withinNoise = reading.slowdown() < 1 + 3 * reading.error();
        return calm || gotFaster || (growing && withinNoise);
    }

    @GuardedBy("this")
    private void adjust(WindowSummary reading, long now) {
        double target = targetFor(reading);
        boolean wasOnPlateau = onPlateau;
        growing = reading.limitBinds() && target > level * 1.25;
        onPlateau = reading.overloaded() && !growing;
        if (!reading.limitBinds()) {
            setLevel(Math.min(Math.max(level, Math.min(level * 1.1, resting)), cpuCeiling(reading)));
        } else if (growing) {
            setLevel(Math.min(target, level * 2));
        } else if (enforced && onPlateau && wasOnPlateau && needsProbe(reading, target, now)) {
            probe(reading, reading.held() + Math.max(PROBE_DEPTH * reading.useful(), 0.4 * reading.busy()));
        } else if (target > level || reading.overloaded()) {
            setLevel(Math.min(level + (target - level) / 3, cpuCeiling(reading)));
        }
    }

    @GuardedBy("this")
    private boolean needsProbe(WindowSummary reading, double target, long now) {
        boolean largeCut = target < 0.65 * Math.max(peak, level);
        boolean due = now - nextProbeNanos >= 0 || level > 1.5 * provenLevel;
        // A baseline that is nearly all measured CPU has no congestion hidden in it.
        return largeCut || (due && reading.cpuShare() < 0.75);
    }

    @GuardedBy("this")
    private void probe(WindowSummary before, double slots) {
        beforeProbe = before;
        current = (int) Math.max(MIN_PROBE, Math.round(slots));
    }

    /** For a probe that can learn nothing, because calls have stopped coming or stopped ending. */
    @GuardedBy("this")
    private void abandonProbe(long now) {
        beforeProbe = null;
        provenLevel = level;
        peak = 0;
        nextProbeNanos = now + PROBE_PERIOD_NANOS;
        setLevel(level);
        window.restart(now);
    }

    /** Both readings are in terms of the baselines that the probe has just measured. */
    @GuardedBy("this")
    private void concludeProbe(WindowSummary before, WindowSummary probed, long now) {
        boolean throughputHeld = probed.busy() > (0.82 + probed.error()) * before.useful();
        double deeper = probed.held() + 0.6 * probed.busy();
        if (throughputHeld && probed.limitBinds() && current > MIN_PROBE && Math.round(deeper) < current) {
            probe(before, deeper);
            return;
        }
        beforeProbe = null;
        onPlateau = false;
        nextProbeNanos = now + Math.max(PROBE_PERIOD_NANOS, WINDOWS_PER_PROBE * probed.spanNanos());
        peak = 0;
        setLevel(Math.min(level, targetFor(before)));
        // Baselines that rose this much may only have caught a backlog that was still draining.
        provenLevel = probed.slowdown() > 1.5 ? 0 : level;
    }

    /**
     * More slots than the cores can serve only take CPU from the event loop, which critical calls need in order to
     * arrive.
     */
    private double cpuCeiling(WindowSummary reading) {
        double fillsTheCores = clocks.availableCores() / reading.cpuShare();
        // A process that shares its cores with others is full well before it seems saturated.
        boolean full = reading.cpuSaturated() || (reading.cpuBusy() && reading.overloaded());
        if (full && reading.cpuShare() >= CPU_BOUND_SHARE) {
            return reading.held() + (1 + SATURATED_HEADROOM) * fillsTheCores + 1;
        }
        return reading.cpuBusy() ? reading.held() + (1 + HEADROOM) * fillsTheCores + SPARE_SLOTS : MAX;
    }

    private double targetFor(WindowSummary reading) {
        double useful = Math.min(reading.useful(), reading.busy());
        double headroom = HEADROOM * useful;
        if (reading.cpuSaturated()) {
            headroom = Math.min(headroom, HEADROOM * clocks.availableCores() + SATURATED_HEADROOM * useful);
        }
        return reading.held() + useful + headroom + SPARE_SLOTS;
    }

    @GuardedBy("this")
    private void setLevel(double slots) {
        level = Math.min(Math.max(slots, MIN_PROBE + 1), MAX);
        peak = Math.max(peak, level);
        current = (int) Math.round(level);
    }
}
