package io.github.rpcresources.call.internal;

import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.slots.internal.ThreadWait;
import io.github.rpcresources.slots.internal.ThreadWaiters;
import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call's waits for a thread, from its arrival at the transport until it asks for a slot. An RPC may pass through its
 * executor's queue twice in that time: once to be started, and once more with its request. The time in between is the client's.
 *
 * <p>The transport says when the call needs a thread, and when it has closed. Any thread may end a wait, and it ends once.
 */
public final class Arrival {
    /** A shorter wait is a thread's wake-up, and no queue. */
    static final long WAKE_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final AtomicReferenceFieldUpdater<Arrival, ThreadWaiters.@Nullable Cohort> COHORT =
            AtomicReferenceFieldUpdater.newUpdater(Arrival.class, ThreadWaiters.Cohort.class, "cohort");

    private final ThreadWaiters waiters;
    private final Clocks clocks;
    private final String method;

    /** Where it is counted, while it waits. Setting this publishes the next three. */
    private volatile ThreadWaiters.@Nullable Cohort cohort;

    private int stripe;
    private long sinceNanos;
    private int foundDepth;

    /** For the thread that ends a wait. Others may see a stale value. */
    private long waitedNanos;

    Arrival(String method, ThreadWaiters waiters, Clocks clocks) {
        this.method = method;
        this.waiters = waiters;
        this.clocks = clocks;
    }

    /** The transport is about to give the executor something of this call's. */
    public void needsThread() {
        if (cohort == null) {
            ThreadWaiters.Cohort joined = waiters.cohort();
            stripe = ThreadWaiters.stripe();
            sinceNanos = clocks.nanoTime();
            foundDepth = Math.max(foundDepth, waiters.add(joined, stripe, sinceNanos));
            COHORT.lazySet(this, joined);
        }
    }

    public void hasThread() {
        if (cohort != null) {
            leave(true);
        }
    }

    /** The call is over, perhaps before any thread came. */
    public void closed() {
        if (cohort != null) {
            leave(false);
        }
    }

    private void leave(boolean served) {
        int countedIn = stripe;
        long since = sinceNanos;
        ThreadWaiters.Cohort left = COHORT.getAndSet(this, null);
        if (left != null) {
            left.remove(countedIn, served);
            waitedNanos += clocks.nanoTime() - since;
        }
    }

    /** Returns the method's name as the client gave it. */
    String method() {
        return method;
    }

    boolean isWaiting() {
        return cohort != null;
    }

    /** Returns whether it waits, and the executor seems to have rejected it. grpc-java tells nobody of that. */
    boolean seemsRejected() {
        ThreadWaiters.Cohort joined = cohort;
        return joined != null && joined.isWrittenOff();
    }

    /** Returns all that it has waited, the wait that it is in included. */
    long nanosSoFar() {
        long ended = waitedNanos; // Read first, so that a wait which ends meanwhile does not count twice.
        return ended + (isWaiting() ? clocks.nanoTime() - sinceNanos : 0);
    }

    /** Returns how long it has waited behind other calls. One that found nobody has only waited for a thread to wake. */
    public long queuedNanos() {
        return foundDepth > 0 && waitedNanos >= WAKE_UP_NANOS ? waitedNanos : 0;
    }

    /** Returns what to tell the pool. See {@link ThreadWait} for the arguments. */
    public ThreadWait toWait(@Nullable ThreadQueue queue, long runNanos) {
        long nanos = queuedNanos();
        return nanos == 0 && queue == null
                ? ThreadWait.NONE
                : new ThreadWait(nanos == 0 ? 0 : foundDepth, nanos, queue, runNanos);
    }
}
