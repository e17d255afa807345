package io.github.rpcresources.cpu.internal;

import org.jspecify.annotations.Nullable;

/** Stands for a virtual thread, which has no CPU clock. It only tells {@link VirtualThreadSampler} whom to bill. */
final class VirtualAccountStack extends AccountStack {
    private final VirtualThreadSampler sampler;
    private volatile @Nullable Account billed;
    private boolean watched;

    VirtualAccountStack(AccountStacks stacks, VirtualThreadSampler sampler) {
        super(stacks);
        this.sampler = sampler;
    }

    @Override
    void switchTo(@Nullable Account next, boolean mayBridge) {
        billed = next;
        setWatched(next != null);
        if (next == null) {
            return;
        }
        if (watched) {
            next.chargeEstimate(0);
        } else {
            next.markUnmeasured();
        }
    }

    @Override
    void showCarried() {
        setWatched(!isUnowned());
    }

    private void setWatched(boolean wanted) {
        if (wanted && !watched) {
            watched = sampler.watch(this);
        } else if (!wanted && watched) {
            sampler.forget(this);
            watched = false;
        }
    }

    /** Returns the account that the thread's CPU is for. Any thread may ask. */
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
