package io.github.rpcresources.executor.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a task's thread was doing when it was last looked at, and since when. Guarded by the dispatcher's lock. */
final class Sighting {
    /** What a thread waits on if it sleeps, and if it waits without saying for what. */
    enum Unnamed {
        SLEEP,
        SIGNAL
    }

    /** A thread that has been in one wait for this long is taken to stay there, unless it gets help. */
    static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long MIN_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

    /** A thread is still if it uses less than one part in this many of a core. */
    private static final int STILL_RATIO = 50;

    private @Nullable Object blocker;
    private long waitSinceNanos;
    private long waitedNanos;

    private boolean windowOpen;
    private long windowStartNanos;
    private long cpuAtWindowStart;
    private long stillNanos;

    /** Notes what the thread waits on, which is null if it does not wait. */
    void noteBlocker(@Nullable Object seen, long now) {
        if (!isSame(seen, blocker)) {
            blocker = seen;
            waitSinceNanos = now;
        }
        waitedNanos = seen == null ? 0 : now - waitSinceNanos;
    }

    @SuppressWarnings("ReferenceEquality") // The objects are the app's, whose code must not run under the lock.
    private static boolean isSame(@Nullable Object one, @Nullable Object other) {
        return one == other;
    }

    /** Notes the thread's CPU clock. If that is unknown, and so negative, only a thread that is not runnable is still. */
    void noteCpu(long cpuNanos, boolean runnable, long now) {
        long elapsed = now - windowStartNanos;
        if (windowOpen && elapsed < MIN_WINDOW_NANOS) {
            return;
        }
        boolean still = cpuNanos < 0 ? !runnable : cpuNanos - cpuAtWindowStart < elapsed / STILL_RATIO;
        stillNanos = windowOpen && still ? stillNanos + elapsed : 0;
        windowOpen = true;
        windowStartNanos = now;
        cpuAtWindowStart = cpuNanos;
    }

    /** Starts afresh, since a thread that the executor itself held back was not blocked. */
    void forgetCpu() {
        windowOpen = false;
        stillNanos = 0;
    }

    /** Returns for how long the thread has used next to no CPU, whether it waits, sleeps or reads a socket. */
    long stillNanos() {
        return stillNanos;
    }

    boolean isWaiting() {
        return blocker != null;
    }

    long waitedNanos() {
        return waitedNanos;
    }

    boolean isStuck() {
        return waitedNanos >= STUCK_NANOS && !Unnamed.SLEEP.equals(blocker);
    }

    /**
     * Returns whether the wait is reason enough to start a child past its group's limits. An app may rely on a group
     * of one to keep its tasks apart, so there it has to be a future that the child could complete.
     */
    boolean isStuckOn(Task child) {
        return isStuck()
                && (!child.runQueue.group.isSerial()
                        || isSame(blocker, child.command)
                        || (isIn(CompletableFuture.class)
                                && child.command instanceof CompletableFuture.AsynchronousCompletionTask));
    }

    boolean isOnAFuture() {
        return blocker instanceof Future || isIn(CompletableFuture.class);
    }

    boolean isOnALatch() {
        return isIn(CountDownLatch.class);
    }

    /** These classes park a thread on an object of a private class of their own. */
    private boolean isIn(Class<?> synchronizer) {
        return blocker != null && synchronizer.equals(blocker.getClass().getNestHost());
    }
}
