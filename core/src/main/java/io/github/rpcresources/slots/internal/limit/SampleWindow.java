package io.github.rpcresources.slots.internal.limit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The calls that ended since some moment, by method. Guarded by the {@link AdaptiveLimit}. */
final class SampleWindow {
    private final List<MethodTimes> methods = new ArrayList<>();
    private long startNanos;
    private long calls;
    private boolean full;

    SampleWindow(long now) {
        this.startNanos = now;
    }

    void restart(long now) {
        methods.forEach(MethodTimes::clearWindow);
        methods.clear();
        startNanos = now;
        calls = 0;
        full = false;
    }

    void add(MethodTimes method, long runNanos, long cpuNanos, long allowedNanos, double rivals) {
        if (method.calls == 0) {
            methods.add(method);
        }
        method.add(runNanos, cpuNanos, allowedNanos, rivals);
        calls++;
    }

    void noteFull() {
        full = true;
    }

    /** Returns whether every slot was taken at some time. */
    boolean wasFull() {
        return full;
    }

    long calls() {
        return calls;
    }

    long ageNanos(long now) {
        return now - startNanos;
    }

    List<MethodTimes> methods() {
        return methods;
    }

    WindowSummary summarise(Predicate<MethodTimes> suspects, long now) {
        int ended = 0;
        int running = 0;
        int late = 0;
        double run = 0;
        double expected = 0;
        double variance = 0;
        double cpu = 0;
        double weightedRun = 0;
        for (MethodTimes method : methods) {
            if (suspects.test(method)) {
                ended += method.calls;
                running += method.running();
                late += method.lateCalls;
                run += method.runNanos;
                expected += method.expectedNanos();
                variance += method.variance();
                cpu += method.cpuNanos;
                weightedRun += method.runNanos * method.runNanos / method.calls;
            }
        }
        long span = Math.max(1, ageNanos(now));
        return new WindowSummary(
                span,
                ended,
                running,
                run / (double) span,
                expected / (double) span,
                Math.sqrt(variance) / Math.max(1, run),
                cpu / (double) span,
                (double) late / Math.max(1, ended),
                (long) (weightedRun / Math.max(1, run)));
    }
}
