package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.util.internal.Clocks;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bills a platform thread's segments, as a {@link ThreadClock} measures them.
 *
 * <p>The owner ends a short segment with plain writes and no lock. The sampler ends none: it
 * <em>prepays</em> a segment that has run for long, and the owner takes that off when it next reads the CPU clock, as
 * the end of any such segment does. Those two steps hold the lock, which nobody else contends for.
 *
 * <p>An owner that stalls in the middle of ending a short segment may find it prepaid as well. Its next reading then
 * shows a debt of those few microseconds, so the totals still follow the clock.
 */
final class PlatformAccountStack extends AccountStack {
    private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long SETTLE_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A segment this old is sure to end with a reading of the CPU clock, and so may be prepaid. */
    private static final long PREPAYABLE_NANOS = 100_000;

    /** Enough for a transport to fetch a call's next message, and too little for any other work to matter. */
    private static final long PAUSE_NANOS = 2_000;

    private final Clocks clocks;
    private final WarnOnce unreadable;

    /** Whether the ledger has already asked if this thread is an event loop. Touched by the owner only. */
    boolean classified;

    // Written by the owner only.
    private final ThreadClock clock;
    private final AtomicLong ownCpuNanos = new AtomicLong();
    private final AtomicLong ownBytes = new AtomicLong();
    /** The CPU that has gone to accounts, less what the sampler prepaid. */
    private final AtomicLong paidNanos = new AtomicLong();

    private long allocationReading = -1;
    private @Nullable Account billed;
    private @Nullable Account afterLingering;
    private boolean lingering;

    /** Gets the work outside all scopes. Null, and so unattributed, except on event loops. */
    private @Nullable Account background;

    /** Whom a pause may be bridged for. The sampler clears it, and a race with the owner costs one bridge at most. */
    private @Nullable Account billedBefore;

    // Written by the sampler, or whoever else prepays.
    private final AtomicLong sampledCpuNanos = new AtomicLong();
    private final AtomicLong sampledBytes = new AtomicLong();

    /** Touched by the sampler only. */
    long refreshedAtNanos;

    @GuardedBy("this")
    private long prepaidNanos;

    @GuardedBy("this")
    private long prepaidBytes;

    /** Whether the last reading of the CPU clock worked. */
    private volatile boolean measuring;

    PlatformAccountStack(AccountStacks stacks, Clocks clocks, WarnOnce unreadable) {
        super(stacks);
        this.clocks = clocks;
        this.unreadable = unreadable;
        this.clock = new ThreadClock(clocks);
        this.refreshedAtNanos = clocks.nanoTime();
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
    void switchTo(@Nullable Account next, boolean mayBridge) {
        if (lingering) {
            Account below = afterLingering;
            lingering = false;
            afterLingering = null;
            if (next == billed) {
                return;
            }
            billed = below;
        }
        long now = clocks.nanoTime();
        if (mayBridge && billed == null && next == billedBefore && now - clock.segmentStartNanos() < PAUSE_NANOS) {
            billed = next;
        } else if (clock.mayAdvance(now) && (!clock.hasAssumed() || !isGap() || isBrief(next))) {
            endSegment(clock.advance(now), next);
        } else if (isGap() && isBrief(next) && clock.mayAssume(now)) {
            endSegment(clock.assumeGap(now), next);
        } else {
            settleSegment(now, next);
        }
    }

    private boolean isGap() {
        return payer() == null;
    }

    private static boolean isBrief(@Nullable Account account) {
        return account != null && account.isBrief();
    }

    private synchronized void settleSegment(long now, @Nullable Account next) {
        long cpuNanos = isGap() ? clock.settleGap(now, prepaidNanos) : clock.settle(now, prepaidNanos);
        allocationReading += allocationReading < 0 ? 0 : prepaidBytes;
        prepaidNanos = 0;
        prepaidBytes = 0;
        if (measuring != clock.isReadable()) {
            measuring = clock.isReadable();
        }
        if (!clock.isReadable()) {
            unreadable.warn("The thread CPU clock cannot be read, so work counts as unmeasured while that lasts", null);
        }
        endSegment(cpuNanos, next);
    }

    private void endSegment(long cpuNanos, @Nullable Account next) {
        VarHandle.storeStoreFence(); // The sampler must not see the next account with this segment's start.
        long allocation = clocks.threadAllocatedBytes();
        long bytes = bytesBetween(allocationReading, allocation);
        allocationReading = allocation < 0 ? -1 : Math.max(allocation, allocationReading);
        ownCpuNanos.setRelease(ownCpuNanos.getPlain() + Math.max(0, cpuNanos));
        ownBytes.setRelease(ownBytes.getPlain() + Math.max(0, bytes));
        Account payer = payer();
        if (payer != null) {
            notePaid(Math.max(0, cpuNanos));
        }
        if (billedBefore != billed) { // Storing a reference costs a barrier, and a stream's is always the same.
            billedBefore = billed;
        }
        billed = next;
        if (payer == null) {
            return;
        }
        if (cpuNanos < 0) {
            payer.markUnmeasured();
        } else {
            payer.charge(cpuNanos, bytes);
        }
    }

    @Override
    void notePaid(long cpuNanos) {
        paidNanos.setRelease(paidNanos.getPlain() + cpuNanos);
    }

    @Override
    public void settleIfDue() {
        if (clocks.nanoTime() - clock.segmentStartNanos() >= SETTLE_EVERY_NANOS) {
            settle();
        }
    }

    /** Returns whether the running segment is for a call that has ended. Any thread may ask. */
    boolean worksForAnEndedCall() {
        Account account = billed;
        return account != null && account.hasEnded();
    }

    /** Returns the reading of the thread's CPU clock when its last segment ended. Any thread may ask. */
    long clockNanos() {
        return clock.handedOutNanos();
    }

    /**
     * Returns how much of a reading of the thread's clock, taken just now, is on no account and will be on none. Any thread
     * may ask. A race with the owner costs one short segment at most.
     */
    synchronized long unbilledOf(long readingNanos) {
        long upToNanos = isGap() || !measuring ? readingNanos : clock.handedOutNanos() + prepaidNanos;
        return Math.min(upToNanos, readingNanos) - paidNanos.get() - sampledCpuNanos.get();
    }

    @Override
    long endUnownedStretch() {
        long before = Math.max(0, clock.handedOutNanos());
        settle();
        return clock.handedOutNanos() - before;
    }

    private @Nullable Account payer() {
        Account account = billed;
        return account != null ? account : background;
    }

    private static long bytesBetween(long from, long to) {
        return from < 0 || to < 0 ? -1 : Math.max(0, to - from);
    }

    /** From now on, bills the owner's work outside all scopes to the account. Called by the owner. */
    synchronized void billBackgroundTo(Account account) {
        settle();
        background = account;
    }

    /** Returns whether somebody pays for the running segment, and it is old enough to be worth prepaying. */
    boolean isInALongSegment(long now) {
        return now - clock.segmentStartNanos() >= STALE_NANOS && measuring && !isGap();
    }

    boolean wasRefreshedInThisSegment() {
        return refreshedAtNanos - clock.segmentStartNanos() > 0;
    }

    /** Lets go of a call that an idle thread last worked for. Called by the sampler. */
    void forgetLastAccount(long now) {
        if (billedBefore != null && now - clock.segmentStartNanos() >= STALE_NANOS) {
            billedBefore = null;
        }
    }

    /** Prepays the running segment, unless it has only just begun. Any thread may call this. */
    void catchUp(long now) {
        long start = clock.segmentStartNanos();
        if (now - start >= PREPAYABLE_NANOS && measuring && !isGap()) {
            prepay(start, clocks.threadCpuNanos(thread), clocks.threadAllocatedBytes(thread));
        }
    }

    private synchronized void prepay(long segmentStart, long cpuReading, long allocation) {
        Account payer = lingering ? null : payer();
        long cpuNanos = Math.max(0, cpuReading - clock.handedOutNanos() - prepaidNanos);
        long allocatedBefore = allocationReading;
        long bytes = allocatedBefore < 0 ? -1 : bytesBetween(allocatedBefore + prepaidBytes, allocation);
        VarHandle.loadLoadFence(); // What was read above belongs to the segment, if that is still running.
        if (payer == null || cpuReading < 0 || clock.segmentStartNanos() != segmentStart) {
            return;
        }
        prepaidNanos += cpuNanos;
        prepaidBytes += Math.max(0, bytes);
        sampledCpuNanos.addAndGet(cpuNanos);
        sampledBytes.addAndGet(Math.max(0, bytes));
        payer.charge(cpuNanos, bytes);
    }

    @Override
    public long cpuNanos() {
        return ownCpuNanos.get() + sampledCpuNanos.get();
    }

    @Override
    public long allocatedBytes() {
        return ownBytes.get() + sampledBytes.get();
    }

    @Override
    public boolean isMeasuring() {
        return measuring;
    }
}
