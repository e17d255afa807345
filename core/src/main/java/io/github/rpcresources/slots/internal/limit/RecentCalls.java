package io.github.rpcresources.slots.internal.limit;

/** Moving averages over the last few calls of a method to have ended. They are quicker than a {@link Round}, and rougher. */
final class RecentCalls {
    private static final int MEMORY = 16;

    private volatile int calls;
    private double nanos;
    private double cpuNanos;
    private double running;
    private double mostRunning;
    private double spareNanos;

    void add(Run run, double itsSpareNanos) {
        int weight = Math.min(MEMORY, calls + 1);
        nanos += ((double) run.nanos - nanos) / weight;
        cpuNanos += ((double) run.cpuNanos - cpuNanos) / weight;
        running += (run.running - running) / weight;
        mostRunning += (run.mostRunning - mostRunning) / weight;
        spareNanos += (itsSpareNanos - spareNanos) / weight;
        calls = weight;
    }

    /** Goes back to an earlier round, since what followed it was measured under a limit that was only being tried. */
    void returnTo(Round round) {
        nanos = round.meanNanos();
        running = round.running();
        mostRunning = round.mostRunning();
    }

    /** This alone needs no lock. */
    boolean isEmpty() {
        return calls == 0;
    }

    double nanos() {
        return nanos;
    }

    double cpuNanos() {
        return cpuNanos;
    }

    double running() {
        return running;
    }

    double mostRunning() {
        return mostRunning;
    }

    /** Returns how much longer than the baseline a call may take, and still be in time. */
    double spareNanos() {
        return spareNanos;
    }

    /** Returns the cores that this many such calls use. */
    double coresOf(double count) {
        return count * cpuNanos / nanos;
    }
}
