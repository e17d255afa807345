package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.util.internal.Clocks;

/**
 * Says how much CPU each of one thread's segments used, reading the dear CPU clock as seldom as accuracy allows. Only
 * that thread may change it.
 *
 * <p>A segment shorter than any sleep or time slice was spent on a core, so it is given its wall time in advance. Every
 * longer segment, and at least one a millisecond, reads the clock and gets exactly what has not been handed out yet.
 * If the advances turn out to have been too much, the following short segments pay that back. So what a thread
 * bills follows its CPU clock, even one that moves in coarse steps, and sleeping costs nothing.
 *
 * <p>A <em>gap</em> is a segment that nobody is billed for. It is nearly always long, since the thread slept, and would
 * cost a reading at every wake-up. Before brief work, a thread whose gaps have been cheap assumes that this one was
 * too, and the next reading at the end of a gap absorbs the error. A coarse clock cannot show whether gaps are cheap,
 * so nothing is assumed of one.
 */
final class ThreadClock {
    private static final long LONG_SEGMENT_NANOS = 30_000;
    private static final long SETTLE_EVERY_NANOS = 1_000_000;
    private static final long CHEAP_GAP_NANOS = 100_000;
    private static final long ASSUME_FOR_NANOS = 4_000_000;

    private final Clocks clocks;
    private long segmentStartNanos;
    private long readAtNanos;

    /** The reading of the CPU clock up to which time has been handed out, or -1 while the clock is unreadable. */
    private long handedOutNanos = -1;

    private long debtNanos;
    private long lastReading = -1;
    private boolean coarse;
    private long usualGapNanos = 2 * CHEAP_GAP_NANOS;
    private int assumedGaps;

    ThreadClock(Clocks clocks) {
        this.clocks = clocks;
    }

    /** Returns whether a segment that ends now may be given its wall time. */
    boolean mayAdvance(long now) {
        return now - segmentStartNanos < LONG_SEGMENT_NANOS
                && now - readAtNanos < (hasAssumed() ? ASSUME_FOR_NANOS : SETTLE_EVERY_NANOS)
                && isReadable();
    }

    /** Returns whether a gap that ends now, before brief work, may be taken to have cost the usual. */
    boolean mayAssume(long now) {
        return now - segmentStartNanos >= LONG_SEGMENT_NANOS
                && now - readAtNanos < ASSUME_FOR_NANOS
                && usualGapNanos < CHEAP_GAP_NANOS
                && !coarse
                && isReadable();
    }

    /** Returns whether the next reading has the error of an assumption to absorb. */
    boolean hasAssumed() {
        return assumedGaps > 0;
    }

    /** Ends a gap with no reading, and returns its supposed CPU. */
    long assumeGap(long now) {
        assumedGaps++;
        segmentStartNanos = now;
        handedOutNanos += usualGapNanos;
        return usualGapNanos;
    }

    /** Ends a segment by the wall clock, and returns its CPU. */
    long advance(long now) {
        long wallNanos = now - segmentStartNanos;
        long repaid = Math.min(debtNanos, wallNanos);
        segmentStartNanos = now;
        debtNanos -= repaid;
        handedOutNanos += wallNanos - repaid;
        return wallNanos - repaid;
    }

    /**
     * Ends a segment by the CPU clock, and returns its CPU, or -1 if that is unknown.
     *
     * @param prepaidNanos what has been billed for the segment while it ran, which the result leaves out
     */
    long settle(long now, long prepaidNanos) {
        long wallNanos = now - segmentStartNanos;
        boolean assumed = hasAssumed();
        long cpuNanos = read(prepaidNanos);
        return assumed ? Math.min(cpuNanos, wallNanos) : cpuNanos;
    }

    /** Like {@link #settle}, for a gap. It learns what gaps cost. */
    long settleGap(long now, long prepaidNanos) {
        int assumed = assumedGaps;
        int gaps = assumed + (now - segmentStartNanos >= LONG_SEGMENT_NANOS ? 1 : 0);
        long cpuNanos = read(prepaidNanos);
        if (cpuNanos >= 0 && gaps > 0) {
            long each = Math.max(0, assumed * usualGapNanos + cpuNanos - debtNanos) / gaps;
            usualGapNanos += (each - usualGapNanos) / 4;
        }
        if (assumed > 0) {
            handedOutNanos -= debtNanos; // Nobody was billed for what was assumed, so nobody pays it back.
            debtNanos = 0;
        }
        return cpuNanos;
    }

    private long read(long prepaidNanos) {
        long reading = clocks.threadCpuNanos();
        coarse |= reading >= 0 && reading == lastReading; // A fine clock shows at least the cost of reading it.
        lastReading = reading;
        assumedGaps = 0;
        readAtNanos = clocks.nanoTime();
        segmentStartNanos = readAtNanos;
        if (reading < 0 || !isReadable()) {
            handedOutNanos = Math.max(reading, -1);
            debtNanos = 0;
            return -1;
        }
        long balance = reading - handedOutNanos - prepaidNanos;
        debtNanos = Math.max(0, -balance);
        handedOutNanos = reading + debtNanos;
        return Math.max(0, balance);
    }

    long segmentStartNanos() {
        return segmentStartNanos;
    }

    long handedOutNanos() {
        return handedOutNanos;
    }

    boolean isReadable() {
        return handedOutNanos >= 0;
    }
}
