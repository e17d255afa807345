package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Measures a platform thread by its CPU clock, reading that dear clock as seldom as accuracy allows.
 *
 * <p>A segment shorter than any sleep or time slice was spent on a core, so its wall time is billed in advance. Every
 * longer segment, and at least one a millisecond, reads the clock and gets exactly what has not been handed out yet.
 * If the advances turn out to have been too much, the following short segments pay that back. So a thread's bills
 * follow its CPU clock, even one that moves in coarse steps, and sleeping costs nothing.
 *
 * <p>The sampler ends long segments from outside. The lock is this thread's own: only the sampler ever contends for
 * it, and never across a system call of its own.
 */
final class PlatformMeter extends ThreadMeter {
    private static final long LONG_SEGMENT_NANOS = 30_000;
    private static final long SETTLE_EVERY_NANOS = 1_000_000;
    private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Clocks clocks;

    /** Whether the ledger has already asked if this thread is an event loop. Touched by the owner only. */
    boolean classified;

    @GuardedBy("this")
    private @Nullable Account billed;

    /** Gets the work outside all scopes. Null, and so unattributed, except on event loops. */
    @GuardedBy("this")
    private @Nullable Account background;

    @GuardedBy("this")
    private long segmentStartNanos;

    @GuardedBy("this")
    private long clockReadAtNanos;

    /** The reading of the CPU clock up to which time has been handed out, or -1 while the clock is unreadable. */
    @GuardedBy("this")
    private long handedOutNanos = -1;

    @GuardedBy("this")
    private long debtNanos;

    @GuardedBy("this")
    private long allocationReading = -1;

    @GuardedBy("this")
    private long totalCpuNanos;

    @GuardedBy("this")
    private long totalBytes;

    PlatformMeter(Clocks clocks) {
        this.clocks = clocks;
    }

    @Override
    synchronized void switchTo(@Nullable Account next) {
        long now = clocks.nanoTime();
        long wallNanos = now - segmentStartNanos;
        long cpuNanos;
        if (handedOutNanos < 0 || wallNanos >= LONG_SEGMENT_NANOS || now - clockReadAtNanos >= SETTLE_EVERY_NANOS) {
            cpuNanos = settleAgainst(clocks.threadCpuNanos());
            now = clocks.nanoTime();
            clockReadAtNanos = now;
        } else {
            long repaid = Math.min(debtNanos, wallNanos);
            debtNanos -= repaid;
            cpuNanos = wallNanos - repaid;
            handedOutNanos += cpuNanos;
        }
        endSegment(now, cpuNanos, clocks.threadAllocatedBytes());
        billed = next;
    }

    /** Returns the CPU of the segment that ends at this reading of the clock, or -1 if that is unknown. */
    @GuardedBy("this")
    private long settleAgainst(long reading) {
        if (reading < 0 || handedOutNanos < 0) {
            handedOutNanos = Math.max(reading, -1);
            debtNanos = 0;
            return -1;
        }
        long balance = reading - handedOutNanos;
        debtNanos = Math.max(0, -balance);
        handedOutNanos = Math.max(handedOutNanos, reading);
        return Math.max(0, balance);
    }

    @GuardedBy("this")
    private void endSegment(long now, long cpuNanos, long allocation) {
        long bytes = allocation < 0 || allocationReading < 0 ? -1 : Math.max(0, allocation - allocationReading);
        allocationReading = allocation < 0 ? -1 : Math.max(allocation, allocationReading);
        segmentStartNanos = now;
        totalCpuNanos += Math.max(0, cpuNanos);
        totalBytes += Math.max(0, bytes);
        Account account = billed != null ? billed : background;
        if (account == null) {
            return;
        }
        if (cpuNanos < 0) {
            account.markUnmeasured();
        } else {
            account.charge(cpuNanos, bytes);
        }
    }

    /** From now on, bills the owner's work outside all scopes to the account. Called by the owner. */
    synchronized void billBackgroundTo(Account account) {
        settle();
        background = account;
    }

    /** Bills a segment that has been running for long, from any thread. */
    void refreshIfStale(long now) {
        long seenStart;
        synchronized (this) {
            seenStart = segmentStartNanos;
            if ((billed == null && background == null) || now - seenStart < STALE_NANOS || handedOutNanos < 0) {
                return;
            }
        }
        long reading = clocks.threadCpuNanos(thread);
        long allocation = clocks.threadAllocatedBytes(thread);
        synchronized (this) {
            if (segmentStartNanos == seenStart && reading >= 0) {
                // The owner's last reading stays old, so its next segment reads the clock however short it looks.
                endSegment(now, settleAgainst(reading), allocation);
            }
        }
    }

    @Override
    public synchronized long cpuNanos() {
        return totalCpuNanos;
    }

    @Override
    public synchronized long allocatedBytes() {
        return totalBytes;
    }

    @Override
    public synchronized boolean isMeasuring() {
        return handedOutNanos >= 0;
    }
}
