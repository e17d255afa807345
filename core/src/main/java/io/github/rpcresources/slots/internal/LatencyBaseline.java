package io.github.rpcresources.slots.internal;

/**
 * How long one method's calls spend off the CPU when nothing is congested. Guarded by the {@link AdaptiveLimit}.
 *
 * <p>A call's own CPU plus this is how long it should have taken. Judging each call by its own method and its own CPU
 * keeps a shift from cheap calls to costly ones from looking like congestion.
 */
final class LatencyBaseline {
    /** What is known already weighs as much as this many new samples, so that one odd call cannot replace it. */
    private static final int PRIOR_SAMPLES = 2;

    private double offCpuNanos = Double.NaN;

    // The samples of the current window.
    private int samples;
    private double sum;
    private double sumOfSquares;

    boolean hasSamples() {
        return samples > 0;
    }

    void add(double sampleNanos) {
        samples++;
        sum += sampleNanos;
        sumOfSquares += sampleNanos * sampleNanos;
    }

    /**
     * Returns the time that the window's calls should have spent off the CPU. A new method gets the benefit of the
     * doubt.
     */
    double expectedTotalNanos() {
        return Double.isNaN(offCpuNanos) ? sum : samples * offCpuNanos;
    }

    /** Returns the variance of the time that the window's calls spent off the CPU in total. */
    double varianceOfTotal() {
        return samples == 1 ? sum * sum : Math.max(0, sumOfSquares - sum * sum / samples) * samples / (samples - 1);
    }

    /** Moves towards the window's mean by a share from 0 to 1, and forgets the window. */
    void learn(double share) {
        double mean = sum / samples;
        offCpuNanos = Double.isNaN(offCpuNanos)
                ? mean
                : offCpuNanos + (mean - offCpuNanos) * share * samples / (samples + PRIOR_SAMPLES);
        forgetWindow();
    }

    void forgetWindow() {
        samples = 0;
        sum = 0;
        sumOfSquares = 0;
    }
}
