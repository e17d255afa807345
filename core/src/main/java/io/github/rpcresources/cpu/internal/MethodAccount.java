package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.metrics.internal.Windows;
import java.util.concurrent.atomic.LongAdder;

/** What one RPC method has cost. */
public final class MethodAccount extends Tally {
    private final StripedHistogram cpuNanosPerCall;
    private final Rate cores;
    private final LongAdder unmeasuredCalls = new LongAdder();
    private final TransportLoad transportLoad;

    MethodAccount(String name, Windows windows, TransportLoad transportLoad) {
        super(name);
        this.cpuNanosPerCall = windows.histogram();
        this.cores = windows.rate(this::cpuNanos);
        this.transportLoad = transportLoad;
    }

    /** Returns the cost of each ended call whose CPU was measured throughout. */
    public StripedHistogram cpuNanosPerCall() {
        return cpuNanosPerCall;
    }

    public double cores() {
        return cores.perNano();
    }

    public long unmeasuredCalls() {
        return unmeasuredCalls.sum();
    }

    public TransportLoad transportLoad() {
        return transportLoad;
    }

    void countUnmeasuredCall() {
        unmeasuredCalls.increment();
    }
}
