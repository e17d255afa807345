package io.github.rpcresources.streams.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.compat.internal.SendQueue;
import io.github.rpcresources.compat.internal.VirtualThreads;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What one stream has written and not yet sent.
 *
 * <p>One thread at a time reports writes, which takes no lock. Any thread may {@link #look} at the transport's queue, and all the
 * figures are as of the latest look. The monitor may be held while the transport's is taken, and never the other way round.
 *
 * <p>A write takes some memory however small it is, so a backlog has a <em>cost</em> beside its bytes. The memory limit goes by that.
 */
public final class Backlog {
    private static final long STALLED_AFTER_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** About what a queued write takes on the heap. */
    private static final int LEAST_COST = Math.max(256, SendQueue.leastBufferBytes());

    private static final AtomicLongFieldUpdater<Backlog> WRITTEN_BYTES =
            AtomicLongFieldUpdater.newUpdater(Backlog.class, "writtenBytes");
    private static final AtomicLongFieldUpdater<Backlog> WRITTEN_COST =
            AtomicLongFieldUpdater.newUpdater(Backlog.class, "writtenCost");

    private final Backlogs all;
    private final MethodBacklogs method;
    private final Owner owner;

    private volatile long writtenBytes;
    private volatile long writtenCost;

    /** Counts no further than 2. */
    private volatile int unaskedSends;

    /** False once a sweep has found nothing unsent. The next sweep then forgets it, unless a write has set this again. */
    private volatile boolean active;

    private volatile @Nullable NotHeld notHeld;
    private volatile boolean ending;
    private volatile long unsentBytes;
    private volatile long cost;
    private volatile long countedCost;
    private volatile long stillNanos;

    @GuardedBy("this")
    private long seenBytes;

    @GuardedBy("this")
    private long seenCost;

    @GuardedBy("this")
    private long mostSentBytes;

    @GuardedBy("this")
    private long movedAtNanos;

    @GuardedBy("this")
    private boolean closed;

    /** The stream that has the backlog. Any thread may call it. */
    public interface Owner {
        /** Returns what the transport has yet to send, which is nothing once it is done with the stream. */
        long queuedBytes();

        /** Ends the stream and frees what it has queued, without waiting for that. Returns false if it was over already. */
        boolean end(StreamLimit limit);

        /** Returns the sender while it is held. Unparking it has it look again whether it may go on. */
        @Nullable
        Thread heldSender();
    }

    Backlog(Backlogs all, MethodBacklogs method, Owner owner) {
        this.all = all;
        this.method = method;
        this.owner = owner;
    }

    /** The stream is giving the transport this much, in one buffer. */
    public void wrote(long bytes) {
        WRITTEN_BYTES.lazySet(this, writtenBytes + bytes);
        WRITTEN_COST.lazySet(this, writtenCost + Math.max(bytes, LEAST_COST));
        if (!active) {
            activate();
        }
    }

    private synchronized void activate() {
        active = true;
        if (!closed) {
            all.add(this);
        }
    }

    /** The app is sending without having been told that the stream is ready. */
    public void noteUnaskedSend() {
        int before = unaskedSends;
        if (before < 2) {
            unaskedSends = before + 1;
        }
    }

    /** Says why the sender went on when it was last ahead, or with null that it was held. */
    public void noteNotHeld(@Nullable NotHeld reason) {
        notHeld = reason;
    }

    /** The stream is being ended, so its bytes are about to be freed. */
    public void noteEnding() {
        ending = true;
    }

    /** Reads the transport's queue, and returns the bytes that are unsent. */
    @CanIgnoreReturnValue
    public synchronized long look() {
        long bytes = writtenBytes;
        long costSoFar = writtenCost;
        long unsent = closed ? 0 : owner.queuedBytes();
        long now = all.nanoTime();
        if (unsent == 0 || unsentBytes == 0 || bytes - unsent > mostSentBytes) {
            mostSentBytes = bytes - unsent;
            movedAtNanos = now;
        }
        stillNanos = now - movedAtNanos;
        cost = costOf(unsent, bytes - seenBytes, costSoFar - seenCost);
        unsentBytes = unsent;
        seenBytes = bytes;
        seenCost = costSoFar;

        // An app that asks before each send keeps its own pace. One message alone counts only once it is stuck.
        long counted = unaskedSends >= (isStalled() ? 1 : 2) ? cost : 0;
        all.memory().add(counted - countedCost);
        countedCost = counted;
        return unsent;
    }

    /** The oldest bytes leave first, so what is unsent is what was written since the last look, and then some of what was there. */
    private long costOf(long unsent, long newBytes, long newCost) {
        long fromNew = Math.min(unsent, newBytes);
        long fromOld = Math.min(unsent - fromNew, unsentBytes);
        return partOf(newCost, fromNew, newBytes) + partOf(cost, fromOld, unsentBytes) + (unsent - fromNew - fromOld);
    }

    private static long partOf(long cost, long bytes, long allBytes) {
        return bytes == allBytes ? cost : Math.round((double) cost * bytes / allBytes);
    }

    /** Looks, and drops out of the sweeps if it has had nothing unsent since the last. */
    synchronized void sweep() {
        boolean wasActive = active;
        active = look() > 0;
        if (!active && !wasActive) {
            all.remove(this);
        }
    }

    /** The transport is done with the stream. */
    public synchronized void close() {
        if (!closed) {
            closed = true;
            look();
            all.remove(this);
        }
    }

    /** Ends the stream. Call it under no lock. */
    void end(StreamLimit limit) {
        noteEnding();
        if (owner.end(limit)) {
            method.countEnded(limit, notHeld);
        }
    }

    void wakeSender() {
        LockSupport.unpark(owner.heldSender());
    }

    /** Up to Java 23, a virtual thread that waits inside {@code synchronized} keeps its carrier. Only another thread can see that. */
    void checkForPinning() {
        Thread sender = owner.heldSender();
        if (sender != null && !method.pinsCarriers() && VirtualThreads.isWaitingOnItsCarrier(sender)) {
            method.notePinsCarriers();
            all.wakeSenders();
        }
    }

    MethodBacklogs method() {
        return method;
    }

    /** Returns the cost of all that was ever written. It is up to date, with no look. */
    public long writtenCost() {
        return writtenCost;
    }

    public long unsentBytes() {
        return unsentBytes;
    }

    public long cost() {
        return cost;
    }

    /** Returns the part of the cost that counts towards the memory limit: all of it, or none. */
    long countedCost() {
        return countedCost;
    }

    /** Returns how long it has had bytes unsent and sent none. */
    long stillNanos() {
        return stillNanos;
    }

    public boolean isStalled() {
        return stillNanos >= STALLED_AFTER_NANOS;
    }

    boolean isEnding() {
        return ending;
    }
}
