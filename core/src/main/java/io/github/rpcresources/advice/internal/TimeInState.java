package io.github.rpcresources.advice.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.concurrent.atomic.AtomicLong;

/** For how much of the last minute something was so. One thread observes it, and any may read. */
final class TimeInState {
    private final AtomicLong nanos = new AtomicLong();
    private final Rate share;
    private volatile boolean current;

    TimeInState(SlidingWindows windows) {
        this.share = windows.rate(nanos::get);
    }

    void observe(boolean wasSo, long forNanos) {
        current = wasSo;
        nanos.addAndGet(wasSo ? forNanos : 0);
    }

    boolean isCurrent() {
        return current;
    }

    double share() {
        return Math.min(1, share.perNano());
    }
}
