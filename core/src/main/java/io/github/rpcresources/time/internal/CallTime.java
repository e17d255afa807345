package io.github.rpcresources.time.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.util.internal.Clocks;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call's stopwatch. It runs from the call's arrival until it is stopped, and nothing after that is the call's time.
 *
 * <p>Any thread may use it. The monitor is this call's own, and no other is taken under it. Whatever is posted is posted once,
 * however the sampler's posts race with the last.
 */
public final class CallTime {
    private final Clocks clocks;
    private final long startNanos;
    private final long pausedAtStartNanos;
    private volatile boolean stopped;

    // As of the latest reading, or of the stop.
    @GuardedBy("this")
    private long lastedNanos;

    @GuardedBy("this")
    private long pausedNanos;

    @GuardedBy("this")
    private long wantedCpuNanos = Long.MAX_VALUE;

    @GuardedBy("this")
    private boolean concluded;

    @GuardedBy("this")
    private @Nullable Trend foundSlowBy;

    @GuardedBy("this")
    private @Nullable Runnable undoLoss;

    @GuardedBy("this")
    private @Nullable DeclaredWaits waits;

    @GuardedBy("this")
    private Measured posted = Measured.NONE;

    public CallTime(Clocks clocks, long startNanos) {
        this.clocks = clocks;
        this.startNanos = startNanos;
        this.pausedAtStartNanos = clocks.gcPausedNanos();
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Only the first call does anything. */
    public void stop() {
        if (!stopped) {
            synchronized (this) {
                halt();
            }
        }
    }

    @GuardedBy("this")
    private void halt() {
        read();
        if (!stopped && foundSlowBy != null) {
            foundSlowBy.slowCallStopped();
        }
        stopped = true;
    }

    /** Returns how long the call has lasted. */
    public synchronized long nanos() {
        read();
        return lastedNanos;
    }

    @GuardedBy("this")
    private void read() {
        if (!stopped) {
            pausedNanos = Math.max(0, clocks.gcPausedNanos() - pausedAtStartNanos);
            lastedNanos = clocks.nanoTime() - startNanos;
        }
    }

    /** Nobody waits for the call any more, so CPU beyond this much is not part of its time. */
    public synchronized void limitCpuTo(long cpuNanos) {
        wantedCpuNanos = Math.min(wantedCpuNanos, cpuNanos);
    }

    /** The call has been refused, which is neither a failure nor a duration. */
    public synchronized void concludeAsRefused() {
        concluded = true;
    }

    /** The call is taken to have failed unseen, at some time that is not known. */
    public synchronized void concludeAsLost(OperationTime operation, Failure failure) {
        if (!concluded) {
            concluded = true;
            operation.countClosed(failure, 1);
            undoLoss = () -> operation.countClosed(failure, -1);
        }
    }

    /** The call has turned up after all. */
    public synchronized void takeBackLoss() {
        if (undoLoss != null) {
            undoLoss.run();
            undoLoss = null;
            concluded = false;
        }
    }

    /** Stops the watch, and counts the call's duration and its failure, if any. Returns the duration, or -1 if it had been concluded before. */
    @CanIgnoreReturnValue
    public synchronized long conclude(OperationTime operation, @Nullable Failure failure) {
        halt();
        if (concluded) {
            return -1;
        }
        concluded = true;
        operation.countClosed(failure, 1);
        operation.countDuration(lastedNanos, foundSlowBy != null);
        return lastedNanos;
    }

    /** Neither this nor the wait's end throws, even if the heap is full: the caller may be halfway through taking a slot. */
    public synchronized Wait begin(Cause cause) {
        try {
            DeclaredWaits all = waits == null ? new DeclaredWaits() : waits;
            waits = all;
            var wait = new DeclaredWaits.Open(cause);
            Wait ending = () -> end(all, wait);
            all.begin(wait, nanos());
            return ending;
        } catch (OutOfMemoryError full) {
            return Wait.NONE;
        }
    }

    private synchronized void end(DeclaredWaits all, DeclaredWaits.Open wait) {
        try {
            all.end(wait, nanos());
        } catch (OutOfMemoryError full) {
            // Its last stretch goes uncounted.
        }
    }

    /** Returns the oldest wait that has begun and not ended. */
    public synchronized @Nullable Cause declaredWait() {
        return waits == null ? null : waits.current();
    }

    /** Returns the measured waits so far, with the wait for threads that only the transport knows of. None is zero. */
    public synchronized Map<TimeKind, Long> waitNanos(long executorNanos) {
        read();
        Map<TimeKind, Long> byKind = new EnumMap<>(TimeKind.class);
        if (waits != null) {
            waits.countUntil(lastedNanos);
            byKind.putAll(waits.totals());
        }
        byKind.merge(TimeKind.EXECUTOR, Math.min(executorNanos, lastedNanos), Long::sum);
        byKind.put(TimeKind.GC, Math.min(pausedNanos, lastedNanos));
        byKind.values().removeIf(nanos -> nanos <= 0);
        return byKind;
    }

    /** Posts what an open call has added since it was last posted. The arguments are its totals so far. */
    public synchronized void postSoFar(OperationTime operation, long cpuNanos, long executorNanos) {
        post(operation, cpuNanos, executorNanos);
        if (!stopped && foundSlowBy == null && operation.trend().countIfSlow(lastedNanos)) {
            foundSlowBy = operation.trend();
        }
    }

    /** Stops the watch, and posts the rest. */
    public synchronized void postAll(OperationTime operation, long cpuNanos, long executorNanos) {
        halt();
        post(operation, cpuNanos, executorNanos);
    }

    /** Several threads may compute for a call at once, so its CPU may come to more than its time. */
    @GuardedBy("this")
    private void post(OperationTime operation, long cpuNanos, long executorNanos) {
        read();
        var now = new Measured(
                lastedNanos,
                within(posted.gcNanos(), pausedNanos),
                within(posted.cpuNanos(), Math.min(cpuNanos, wantedCpuNanos)),
                within(posted.executorNanos(), executorNanos));
        operation.add(now.minus(posted));
        if (waits != null) {
            waits.countUntil(lastedNanos);
            waits.postTo(operation);
        }
        posted = now;
    }

    /** A total never goes down, and no part is longer than the call. */
    @GuardedBy("this")
    private long within(long postedNanos, long nanos) {
        return Math.max(postedNanos, Math.min(nanos, lastedNanos));
    }
}
