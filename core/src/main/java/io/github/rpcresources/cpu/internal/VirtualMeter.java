package io.github.rpcresources.cpu.internal;

import org.jspecify.annotations.Nullable;

/** Stands for a virtual thread, which has no CPU clock. It only tells {@link VirtualThreads} whom to bill. */
final class VirtualMeter extends ThreadMeter {
    private final VirtualThreads sampler;
    private volatile @Nullable Account billed;
    private boolean watched;

    VirtualMeter(VirtualThreads sampler) {
        this.sampler = sampler;
    }

    @Override
    void switchTo(@Nullable Account next, boolean mayBridge) {
        billed = next;
        if (next == null) {
            if (watched) {
                sampler.forget(this);
                watched = false;
            }
            return;
        }
        watched = watched || sampler.watch(this);
        if (watched) {
            next.chargeEstimate(0);
        } else {
            next.markUnmeasured();
        }
    }

    @Nullable
    Account billed() {
        return billed;
    }

    @Override
    public long cpuNanos() {
        return 0;
    }

    @Override
    public long allocatedBytes() {
        return 0;
    }

    @Override
    public boolean isMeasuring() {
        return false;
    }
}
