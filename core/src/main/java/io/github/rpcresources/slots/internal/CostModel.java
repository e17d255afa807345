package io.github.rpcresources.slots.internal;

import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a call costs its caller, in nanoseconds of a slot. Guarded by the {@link QueueController}.
 *
 * <pre>
 * cost = CPU * busy slots / cores    while the CPU is short
 *        time in the slot            otherwise, and for a call whose CPU is unknown or whose method mostly waits
 * </pre>
 *
 * <p>Time in the slot will not do while the CPU is short, since it includes waits for a core, and those weigh most on
 * short calls. The factor puts the two in one unit: all the cores cost as much as all the slots.
 */
final class CostModel {
    private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int WINDOW_CALLS = 8;

    /** The CPU is short if the process uses this share of the cores that the slots could keep busy. */
    private static final double BUSY = 0.5;

    /** And if the calls themselves use this share. Refusing a flood takes much of the rest. */
    private static final double OWN = 0.25;

    /** A core is also shared with about this many threads that hold no slot. */
    private static final int OTHER_RIVALS = 2;

    /** A method mostly waits if it holds its slots this many times as long as sharing the cores would explain. */
    private static final int MOSTLY_WAITS = 4;

    /** An average covers about this many calls. */
    private static final int MEMORY = 32;

    private final Clocks clocks;
    private double cores;
    private boolean cpuIsShort = true;
    private int running;
    private double busySlots = 1;

    private long windowStartNanos;
    private long processCpuAtStartNanos = -1;
    private long windowCpuNanos;
    private int windowCalls;

    /** The averages of one method's charged calls. */
    static final class Usual {
        private int calls;
        private int measuredCalls;
        private double runNanos;
        private double cpuNanos;

        private void learn(long run, long cpu) {
            calls = Math.min(MEMORY, calls + 1);
            runNanos += ((double) run - runNanos) / calls;
            if (cpu >= 0) {
                measuredCalls = Math.min(MEMORY, measuredCalls + 1);
                cpuNanos += ((double) cpu - cpuNanos) / measuredCalls;
            }
        }
    }

    CostModel(Clocks clocks) {
        this.clocks = clocks;
        this.cores = clocks.availableCores();
        this.windowStartNanos = clocks.nanoTime();
    }

    /** Returns how many charged calls usually run at once. */
    double busySlots() {
        return busySlots;
    }

    /** Counts a call as running, and returns what it will probably cost. */
    double begin(Workload workload) {
        running++;
        busySlots += (running - busySlots) / (running > busySlots ? 2 : MEMORY);
        Usual usual = workload.usualCost();
        return usual.calls == 0
                ? (double) workload.quickRunNanos()
                : cost(usual, usual.runNanos, usual.measuredCalls == 0 ? -1 : usual.cpuNanos);
    }

    /**
     * Returns what a call has cost.
     *
     * @param workload null if the call says nothing about its method
     * @param cpuNanos -1 if unknown
     */
    double end(@Nullable Workload workload, long runNanos, long cpuNanos, long now) {
        running--;
        if (workload == null) {
            return (double) runNanos;
        }
        workload.usualCost().learn(runNanos, cpuNanos);
        windowCpuNanos += Math.max(0, cpuNanos);
        if (++windowCalls >= WINDOW_CALLS && now - windowStartNanos >= WINDOW_NANOS) {
            judgeWindow(now);
        }
        return cost(workload.usualCost(), (double) runNanos, (double) cpuNanos);
    }

    private double cost(Usual usual, double runNanos, double cpuNanos) {
        double slotsPerCore = Math.max(1, busySlots / cores);
        boolean mostlyWaits = usual.runNanos > MOSTLY_WAITS * (slotsPerCore + OTHER_RIVALS) * usual.cpuNanos;
        return cpuIsShort && cpuNanos >= 0 && !mostlyWaits ? cpuNanos * slotsPerCore : runNanos;
    }

    private void judgeWindow(long now) {
        double usableNanos = Math.min(cores, busySlots) * (double) (now - windowStartNanos);
        long callsNanos = windowCpuNanos;
        long processBeforeNanos = processCpuAtStartNanos;
        restartWindow(now);
        long processNanos = processBeforeNanos < 0 ? 0 : processCpuAtStartNanos - processBeforeNanos;
        cpuIsShort = (double) callsNanos >= OWN * usableNanos
                && (double) Math.max(callsNanos, processNanos) >= BUSY * usableNanos;
    }

    void restartWindow(long now) {
        cores = clocks.availableCores();
        windowStartNanos = now;
        processCpuAtStartNanos = clocks.processCpuNanos();
        windowCpuNanos = 0;
        windowCalls = 0;
    }
}
