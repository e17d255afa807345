package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Bills a platform thread's segments, as a {@link ThreadClock} measures them.
 *
 * <p>The sampler ends long segments from outside. The lock is this thread's own: only the sampler ever contends for
 * it, and never across a system call of its own.
 */
final class PlatformMeter extends ThreadMeter {
    private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Clocks clocks;

    /** Whether the ledger has already asked if this thread is an event loop. Touched by the owner only. */
    boolean classified;

    // Written by the owner only. The sampler may read an old value of the flag, which costs one reading at most.
    private @Nullable Account afterLingering;
    private boolean lingering;
    private @Nullable Account billed;

    /** Gets the work outside all scopes. Null, and so unattributed, except on event loops. */
    private @Nullable Account background;

    @GuardedBy("this")
    private final ThreadClock clock;

    @GuardedBy("this")
    private long allocationReading = -1;

    @GuardedBy("this")
    private long totalCpuNanos;

    @GuardedBy("this")
    private long totalBytes;

    PlatformMeter(Clocks clocks) {
        this.clocks = clocks;
        this.clock = new ThreadClock(clocks);
    }

    @Override
    boolean isUnowned() {
        return super.isUnowned() && background == null;
    }

    @Override
    void lingerBefore(@Nullable Account next) {
        lingering = true;
        afterLingering = next;
    }

    @Override
    void switchTo(@Nullable Account next) {
        Account ending = lingering ? afterLingering : billed;
        boolean resumes = lingering && next == billed;
        lingering = false;
        afterLingering = null;
        if (resumes) {
            return;
        }
        synchronized (this) {
            boolean isGap = ending == null && background == null;
            long cpuNanos = isGap ? clock.endGap(next != null && next.isBrief()) : clock.endSegment();
            charge(ending, cpuNanos, clocks.threadAllocatedBytes());
            billed = next;
        }
    }

    @GuardedBy("this")
    private void charge(@Nullable Account owner, long cpuNanos, long allocation) {
        long bytes = allocation < 0 || allocationReading < 0 ? -1 : Math.max(0, allocation - allocationReading);
        allocationReading = allocation < 0 ? -1 : Math.max(allocation, allocationReading);
        totalCpuNanos += Math.max(0, cpuNanos);
        totalBytes += Math.max(0, bytes);
        Account account = owner != null ? owner : background;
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
            seenStart = clock.segmentStartNanos();
            boolean owned = (billed != null || background != null) && !lingering;
            if (!owned || now - seenStart < STALE_NANOS || !clock.isReadable()) {
                return;
            }
        }
        long reading = clocks.threadCpuNanos(thread);
        long allocation = clocks.threadAllocatedBytes(thread);
        synchronized (this) {
            if (clock.segmentStartNanos() == seenStart && reading >= 0) {
                charge(billed, clock.endSegmentFromOutside(now, reading), allocation);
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
        return clock.isReadable();
    }
}
