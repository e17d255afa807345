package io.github.rpcresources.slots.internal;

import org.jspecify.annotations.Nullable;

/** What one call met between its arrival at the transport and its asking for a slot. It goes with the call's {@link Ticket}. */
public final class ThreadWait {
    /** For a call that met nobody, and whose threads cannot run short. */
    public static final ThreadWait NONE = new ThreadWait(0, 0, null);

    final int foundDepth;
    final long nanos;
    final @Nullable ThreadQueue queue;
    final long runNanos;

    /** Set as the ticket arrives, and published with the ticket's place in the pool's queue. */
    boolean gaveUpThread;

    /** The number of the batch in which it is on its way back to a thread, or 0. Guarded by the queue. */
    long batch;

    /** For a call that keeps its thread for as long as its slot. */
    public ThreadWait(int foundDepth, long nanos, @Nullable ThreadQueue queue) {
        this(foundDepth, nanos, queue, 0);
    }

    /**
     * Notes a wait that is over.
     *
     * @param foundDepth the calls that it found as it arrived, those without a thread included
     * @param nanos how long it has waited for threads
     * @param queue that of the call's executor, or null if the call is never to give up its thread
     * @param runNanos how long such a call usually keeps its thread, or 0 to go by how long it keeps its slot
     */
    public ThreadWait(int foundDepth, long nanos, @Nullable ThreadQueue queue, long runNanos) {
        this.runNanos = runNanos;
        this.foundDepth = foundDepth;
        this.nanos = nanos;
        this.queue = queue;
    }

    public long nanos() {
        return nanos;
    }
}
