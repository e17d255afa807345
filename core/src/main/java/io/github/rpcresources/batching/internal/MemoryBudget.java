package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * The bytes that all streams together may hold beyond what stock grpc-java would. Safe for any number of threads.
 *
 * <p>Bytes come back when their holder returns them, when {@link #sweep} finds that it can spare them, or when it has
 * been collected: an app may walk away from a call without ending it.
 */
final class MemoryBudget {
    private final AtomicLong usedBytes = new AtomicLong();
    private final LongAdder denials = new LongAdder();
    private final Set<Reservation> reservations = ConcurrentHashMap.newKeySet();
    private volatile long limitBytes;

    /** One direction of one stream. */
    interface Holder {
        /** Gives back what it has not needed since the last sweep. */
        default void trim() {}
    }

    MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** What is held beyond a lower limit stays held, and nothing more is granted until it has come back. */
    void setLimitBytes(long bytes) {
        limitBytes = bytes;
    }

    Reservation reservationFor(Holder holder) {
        return new Reservation(holder);
    }

    void sweep() {
        reservations.forEach(Reservation::sweep);
    }

    long limitBytes() {
        return limitBytes;
    }

    long usedBytes() {
        return usedBytes.get();
    }

    long denials() {
        return denials.sum();
    }

    private boolean take(long bytes) {
        for (long used = usedBytes.get(); bytes <= limitBytes - used; used = usedBytes.get()) {
            if (usedBytes.compareAndSet(used, used + bytes)) {
                return true;
            }
        }
        denials.increment();
        return false;
    }

    /** One holder's part. Its lock is taken last: nothing is called under it. */
    final class Reservation {
        private final WeakReference<Holder> holder;

        @GuardedBy("this")
        private long heldBytes;

        @GuardedBy("this")
        private boolean listed;

        @GuardedBy("this")
        private boolean closed;

        private Reservation(Holder holder) {
            this.holder = new WeakReference<>(holder);
        }

        /** Returns false, and takes nothing, if the budget lacks the bytes or this reservation is closed. */
        synchronized boolean grow(long bytes) {
            if (closed || !take(bytes)) {
                return false;
            }
            heldBytes += bytes;
            listed = listed || reservations.add(this);
            return true;
        }

        synchronized void shrink(long bytes) {
            if (!closed) {
                heldBytes -= bytes;
                usedBytes.addAndGet(-bytes);
            }
        }

        /** Gives everything back for good. */
        synchronized void close() {
            shrink(heldBytes);
            closed = true;
            unlistIfEmpty();
        }

        private void sweep() {
            Holder alive = holder.get();
            if (alive == null) {
                close();
            } else {
                alive.trim();
                unlistIfEmpty();
            }
        }

        private synchronized void unlistIfEmpty() {
            if (listed && heldBytes == 0) {
                listed = false;
                reservations.remove(this);
            }
        }
    }
}
