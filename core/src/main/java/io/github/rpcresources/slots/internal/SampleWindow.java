package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.Clocks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Gathers samples until they are enough to act on. Guarded by the {@link AdaptiveLimit}. */
final class SampleWindow {
    private static final long MIN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** After this long, a noisy answer is better than none. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int MIN_SAMPLES = 20;

    private static final double SATURATED_CPU = 0.85;
    private static final double BUSY_CPU = 0.5;

    /** Near its bottleneck the CPU is saturated in one window and not in the next, so saturation is remembered. */
    private static final long SATURATION_MEMORY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Clocks clocks;
    private final LongSupplier refusals;
    private final List<LatencyBaseline> methods = new ArrayList<>();

    private int warmUpSamples;
    private boolean warm;
    private long saturatedUntilNanos;

    private long startNanos;
    private long processCpuAtStart;
    private long refusalsAtStart;
    private int samples;
    private double callsWhenFull;
    private double inUseSum;
    private double runSum;
    private double runSumOfSquares;
    private double cpuSum;

    SampleWindow(Clocks clocks, LongSupplier refusals) {
        this.clocks = clocks;
        this.refusals = refusals;
        this.startNanos = clocks.nanoTime();
        this.saturatedUntilNanos = startNanos;
    }

    /** Empties the window. It takes no sample before {@code atNanos}, which may lie ahead. */
    void restart(long atNanos) {
        methods.forEach(LatencyBaseline::forgetWindow);
        methods.clear();
        startNanos = atNanos;
        samples = 0;
        callsWhenFull = 0;
        inUseSum = 0;
        runSum = 0;
        runSumOfSquares = 0;
        cpuSum = 0;
    }

    void add(LatencyBaseline method, long runNanos, long cpuNanos, int inUse, boolean full, long now) {
        // The first calls ever to end are the quickest, and would make baselines that the others cannot meet.
        warm = warm || ++warmUpSamples > 2 * inUse;
        if (!warm || now - startNanos < 0) {
            return;
        }
        if (samples++ == 0) {
            // The window opens with a call's end, so that no idle time before it counts.
            startNanos = now;
            processCpuAtStart = processCpuNanos();
            refusalsAtStart = refusals.getAsLong();
        }
        double run = (double) runNanos;
        double cpu = (double) Math.min(Math.max(0, cpuNanos), runNanos);
        if (!method.hasSamples()) {
            methods.add(method);
        }
        method.add(run - cpu);
        callsWhenFull += full ? 1 : 0;
        inUseSum += inUse;
        runSum += run;
        runSumOfSquares += run * run;
        cpuSum += cpu;
    }

    /** Returns whether the window spans a few runs, and knows their total to within this share. */
    boolean isComplete(double maxError, long now) {
        long elapsed = now - startNanos;
        if (samples == 0 || elapsed < MIN_NANOS || elapsed < 2 * typicalRunNanos()) {
            return false;
        }
        if (samples < MIN_SAMPLES) {
            return elapsed >= 5 * PATIENCE_NANOS;
        }
        return elapsed >= PATIENCE_NANOS || relativeError() <= maxError;
    }

    private double relativeError() {
        double variance = 0;
        for (LatencyBaseline method : methods) {
            variance += method.varianceOfTotal();
        }
        return Math.sqrt(variance) / runSum;
    }

    /** Returns the run time of the calls that fill the slots, without letting one very long call decide it. */
    long typicalRunNanos() {
        return (long) Math.max(runSum / samples, Math.min(runSumOfSquares / runSum, PATIENCE_NANOS / 2.0));
    }

    WindowSummary read(long now) {
        double expected = cpuSum;
        for (LatencyBaseline method : methods) {
            expected += method.expectedTotalNanos();
        }
        expected = Math.max(1, expected);
        double inUse = inUseSum / samples;
        if (isCpuSaturated(processCpuAtStart, now - startNanos)) {
            saturatedUntilNanos = now + SATURATION_MEMORY_NANOS;
        }
        return new WindowSummary(
                now - startNanos,
                inUse,
                Math.min(inUse, runSum / (double) (now - startNanos)),
                runSum / expected,
                relativeError(),
                cpuSum / expected,
                callsWhenFull / samples,
                (double) (refusals.getAsLong() - refusalsAtStart) / samples,
                usedAtLeast(BUSY_CPU, processCpuAtStart, now - startNanos),
                now - saturatedUntilNanos < 0);
    }

    /** Moves each sampled method's baseline towards what this window saw, by a share from 0 to 1. */
    void teachBaselines(double share) {
        methods.forEach(method -> method.learn(share));
        methods.clear();
    }

    /** Returns whether the process has used nearly all its CPU since a reading. Unknown counts as no. */
    boolean isCpuSaturated(long processCpuBefore, long elapsedNanos) {
        return usedAtLeast(SATURATED_CPU, processCpuBefore, elapsedNanos);
    }

    private boolean usedAtLeast(double share, long processCpuBefore, long elapsedNanos) {
        long used = processCpuNanos() - processCpuBefore;
        return processCpuBefore >= 0 && used >= share * clocks.availableCores() * (double) elapsedNanos;
    }

    long processCpuNanos() {
        try {
            return clocks.processCpuNanos();
        } catch (RuntimeException unreadable) {
            return -1;
        }
    }
}
