package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/**
 * What samples say of one call's CPU. Each stands for a stretch in which the call was looked at once, so a few of them
 * prove nothing: the call may have run only at those moments.
 *
 * <p>Their number varies no more than a Poisson count does, whose square root has a standard deviation of a half. So with a
 * sum {@code S} of samples that are typically {@code g} long, the call has used at least {@code (sqrt(S) - 2.5 sqrt(g))^2}.
 * That is five deviations, and wrong for fewer than one call in a million even of those that are right at a budget.
 */
final class CpuSamples {
    private static final double MARGIN = 2.5;

    @GuardedBy("this")
    private boolean seen;

    @GuardedBy("this")
    private double sumOfSquares;

    private volatile long sumNanos;
    private volatile long lowerBoundNanos;

    /** The first sample only shows that the call exists: most that are seen once are far shorter than it. */
    synchronized void add(long nanos) {
        if (seen && nanos > 0) {
            long sum = sumNanos + nanos;
            sumOfSquares += (double) nanos * nanos;
            double root = Math.max(0, Math.sqrt((double) sum) - MARGIN * Math.sqrt(sumOfSquares / sum));
            sumNanos = sum;
            lowerBoundNanos = (long) (root * root);
        }
        seen = true;
    }

    long sumNanos() {
        return sumNanos;
    }

    long lowerBoundNanos() {
        return lowerBoundNanos;
    }
}
