package io.github.rpcresources.cpu.internal;

/**
 * Says how much CPU each of one thread's segments used, reading the dear CPU clock as seldom as accuracy allows. It is
 * not thread-safe. A result of -1 means unknown.
 *
 * <p>A segment shorter than any sleep or time slice was spent on a core, so it is given its wall time in advance. Every
 * longer segment, and at least one a millisecond, reads the clock and gets exactly what has not been handed out yet.
 * If the advances turn out to have been too much, the following short segments pay that back. So a thread's bills
 * follow its CPU clock, even one that moves in coarse steps, and sleeping costs nothing.
 *
 * <p>A <em>gap</em> is a segment that nobody is billed for. It is nearly always long, since the thread slept, and would
 * cost a reading at every wake-up. Before brief work, a thread whose gaps have been cheap assumes that this one was
 * too, and the next reading at the end of a gap absorbs the error.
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
    private long usualGapNanos = 2 * CHEAP_GAP_NANOS;
    private int assumedGaps;

    ThreadClock(Clocks clocks) {
        this.clocks = clocks;
    }

    long endSegment() {
        long now = clocks.nanoTime();
        long wallNanos = now - segmentStartNanos;
        if (wallNanos < LONG_SEGMENT_NANOS
                && isReadable()
                && (assumedGaps > 0 || now - readAtNanos < SETTLE_EVERY_NANOS)) {
            return advance(now, wallNanos);
        }
        boolean assumed = assumedGaps > 0;
        long cpuNanos = read();
        return assumed ? Math.min(cpuNanos, wallNanos) : cpuNanos;
    }

    long endGap(boolean beforeBriefWork) {
        long now = clocks.nanoTime();
        long wallNanos = now - segmentStartNanos;
        boolean isLong = wallNanos >= LONG_SEGMENT_NANOS;
        boolean mayAssume = beforeBriefWork && usualGapNanos < CHEAP_GAP_NANOS;
        if (isReadable() && now - readAtNanos < (mayAssume ? ASSUME_FOR_NANOS : SETTLE_EVERY_NANOS)) {
            if (mayAssume && isLong) {
                assumedGaps++;
                segmentStartNanos = now;
                handedOutNanos += usualGapNanos;
                return usualGapNanos;
            }
            if (!isLong && (mayAssume || assumedGaps == 0)) {
                return advance(now, wallNanos);
            }
        }
        int assumed = assumedGaps;
        long cpuNanos = read();
        int gaps = assumed + (isLong ? 1 : 0);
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

    /** Ends a segment by another thread's reading. The owner's own last reading stays old, so it takes the next one. */
    long endSegmentFromOutside(long now, long reading) {
        segmentStartNanos = now;
        return settleAgainst(reading);
    }

    private long advance(long now, long wallNanos) {
        long repaid = Math.min(debtNanos, wallNanos);
        debtNanos -= repaid;
        handedOutNanos += wallNanos - repaid;
        segmentStartNanos = now;
        return wallNanos - repaid;
    }

    private long read() {
        long cpuNanos = settleAgainst(clocks.threadCpuNanos());
        readAtNanos = clocks.nanoTime();
        segmentStartNanos = readAtNanos;
        return cpuNanos;
    }

    private long settleAgainst(long reading) {
        assumedGaps = 0;
        if (reading < 0 || !isReadable()) {
            handedOutNanos = Math.max(reading, -1);
            debtNanos = 0;
            return -1;
        }
        long balance = reading - handedOutNanos;
        debtNanos = Math.max(0, -balance);
        handedOutNanos = Math.max(handedOutNanos, reading);
        return Math.max(0, balance);
    }

    long segmentStartNanos() {
        return segmentStartNanos;
    }

    boolean isReadable() {
        return handedOutNanos >= 0;
    }
}
