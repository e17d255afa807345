package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What one method, route or job has cost. */
public final class OperationAccount extends TotalsAccount {
    private static final long BRIEF_NANOS = 100_000;
    private static final int FREQUENT_CALLS = 100;

    private final StripedHistogram cpuNanosPerCall;
    private final Rate cores;
    private final LongAdder unmeasuredCalls = new LongAdder();
    private final LongAdder estimatedCalls = new LongAdder();
    private final LongAdder abandonedNanos = new LongAdder();
    private final LongAdder unmeasuredAllocationCalls = new LongAdder();
    private final LongAdder lateNanos = new LongAdder();
    private final LongAdder estimatedWhileOpenNanos = new LongAdder();
    private final Rate lateCores;
    private final LongAdder servedBytes = new LongAdder();
    private final LongAdder servedCalls = new LongAdder();
    private final Rate recentServedBytes;
    private final Rate recentServedCalls;
    private final TrafficCounters traffic;
    private volatile boolean brief;

    // Touched by the sampler only.
    private long reviewedCalls;
    private long reviewedNanos;

    OperationAccount(String name, SlidingWindows windows, TrafficCounters traffic) {
        super(name);
        this.cpuNanosPerCall = windows.histogram();
        this.cores = windows.rate(this::cpuNanos);
        this.lateCores = windows.rate(lateNanos::sum);
        this.recentServedBytes = windows.rate(servedBytes::sum);
        this.recentServedCalls = windows.rate(servedCalls::sum);
        this.traffic = traffic;
    }

    /** Returns the cost of each served call whose CPU was measured throughout. */
    public StripedHistogram cpuNanosPerCall() {
        return cpuNanosPerCall;
    }

    /** Takes the allocation of a call that reached its handler, and was measured throughout. */
    void recordServedBytes(long bytes) {
        servedBytes.add(bytes);
        servedCalls.increment();
    }

    /** Returns the last minute's mean of those, or null if there were none. */
    public @Nullable Double bytesPerCall() {
        long calls = recentServedCalls.growth();
        return calls == 0 ? null : (double) recentServedBytes.growth() / calls;
    }

    public double cores() {
        return cores.perNano();
    }

    public long unmeasuredCalls() {
        return unmeasuredCalls.sum();
    }

    /** Returns the ended calls whose CPU was partly sampled. */
    public long estimatedCalls() {
        return estimatedCalls.sum();
    }

    /** Returns the CPU that calls used after they had been cancelled or stopped. */
    public long abandonedNanos() {
        return abandonedNanos.sum();
    }

    /** Returns the cores used in the last minute for calls that had ended, as by tasks that outlive them. */
    public double lateCores() {
        return lateCores.perNano();
    }

    /** Returns the estimated CPU of calls that were open and wanted at the time. */
    public long estimatedWhileOpenNanos() {
        return estimatedWhileOpenNanos.sum();
    }

    void noteEstimateWhileOpen(long cpuNanos) {
        estimatedWhileOpenNanos.add(cpuNanos);
    }

    void noteLate(long cpuNanos) {
        lateNanos.add(cpuNanos);
    }

    /** Returns the ended calls whose allocation is missing from the total, wholly or in part. */
    public long unmeasuredAllocationCalls() {
        return unmeasuredAllocationCalls.sum();
    }

    void countUnmeasuredAllocation() {
        unmeasuredAllocationCalls.increment();
    }

    void noteAbandoned(long cpuNanos) {
        abandonedNanos.add(cpuNanos);
    }

    public TrafficCounters traffic() {
        return traffic;
    }

    @Override
    public boolean isBrief() {
        return brief;
    }

    /** Judges by the calls since the last review, about a second ago, whether the method is brief. */
    void review() {
        long calls = traffic.calls() - reviewedCalls;
        long nanos = cpuNanos() - reviewedNanos;
        reviewedCalls += calls;
        reviewedNanos += nanos;
        brief = calls >= FREQUENT_CALLS && nanos < calls * BRIEF_NANOS;
    }

    void countEstimatedCall() {
        estimatedCalls.increment();
    }

    void countUnmeasuredCall() {
        unmeasuredCalls.increment();
    }
}
