package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One method's part of an {@link AdaptiveLimit}: it counts the method's calls, and says whether one more may start, how long
 * it may be held back, and whether it may be refused. Its {@link Tuner} sizes the limit.
 *
 * <p>Any thread may use it, and none ever waits. Calls that race may each take the last slot, which does no harm.
 */
public final class Allowance {
    /** The slots that a method has above its need while no bottleneck is known, and so those with which it begins. */
    static final int MARGIN = 8;

    /** The share of its spare time for which a call that may not be refused is held back. */
    private static final double PATIENCE = 0.6;

    /** The longest that calls are held back before any has ended. */
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A call has no chance if even the method's quicker ones take this many times its deadline. */
    private static final double HOPELESS = 1.25;

    /** A method that has had room for this long has no bottleneck any more. */
    private static final long EASED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** While a method is calm, one round is timed in about this long. Reading the clock costs more than all the rest. */
    private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final int MAX_UNTIMED_CALLS = 1 << 12;

    private final AdaptiveLimit pool;
    private final String method;
    private final Census running;
    private final RunLog log = new RunLog();
    private final Tuner tuner;

    private volatile boolean watched;
    private volatile long fullAtNanos;
    private volatile boolean refused;

    /** Only the queue's lock holder writes it. */
    private volatile int heldBack;

    /** Races may lose a count, which only times a call sooner or later. */
    private int untimedCallsLeft;

    /** A rest ends with its second, or a method that has gone quiet would not be heard of for hours. */
    private int restedInSecond;

    // These are guarded by the pool's lock.
    private int heldBackSeen;
    private int untimedCalls;
    private long restedAtNanos;

    Allowance(AdaptiveLimit pool, String method, long now) {
        this.pool = pool;
        this.method = method;
        this.running = new Census(now);
        this.tuner = new Tuner(pool, this, log, now);
        this.restedAtNanos = now;
    }

    /**
     * Returns whether a call may start. Critical calls count only against each other, and may also have as many slots as
     * slowed calls of other priorities hold.
     *
     * @param outranked whether a call with a better claim waits for a bottleneck, which may be this method's too
     */
    public boolean admits(Priority priority, boolean outranked) {
        if (!pool.isInForce()) {
            return true;
        }
        boolean critical = priority == Priority.CRITICAL;
        int count = critical ? running.critical() : running.all();
        if (tuner.isHeldByCores() && pool.cores.room(critical) <= 0) {
            return false;
        }
        if (critical) {
            int own = Math.max(tuner.limit(), MARGIN);
            return count < own || count < own + pool.slowedLesserCalls();
        }
        boolean standsBack = count >= tuner.knee() && (outranked || (!tuner.isCutting() && pool.isCutting()));
        return count < tuner.limit() && !standsBack;
    }

    /** Returns whether a bottleneck is proven or suspected. If not, a call that can wait no longer starts past the limit. */
    public boolean mayRefuse() {
        return pool.isInForce() && (tuner.isProven() || tuner.flood().isSuspect() || tuner.isHeldByCores());
    }

    /** Like {@link #mayRefuse()}, but also true for a call that could not end in time anyway. */
    public boolean mayRefuse(long deadlineNanos, long runNanos) {
        return mayRefuse() || (double) runNanos > HOPELESS * (double) deadlineNanos;
    }

    /**
     * Returns how long a call that may not be refused is held back. That buys time for evidence, and so is worth it only in a
     * surge, or for the sake of more important calls.
     *
     * @param runNanos how long the method's quicker calls take, or 0 if none has ended
     */
    public long patienceNanos(long deadlineNanos, long runNanos) {
        if (runNanos == 0) {
            return Math.min(deadlineNanos / 4, FIRST_PATIENCE_NANOS);
        }
        boolean worthIt = tuner.isGuarding() || tuner.flood().isSurge();
        return worthIt ? (long) (PATIENCE * pool.spareNanos(deadlineNanos, (double) runNanos)) : 0;
    }

    /** Returns whether its calls queue somewhere for longer than is tolerated. */
    public boolean isSlowed() {
        return tuner.knee() != Integer.MAX_VALUE;
    }

    /** Counts an arrival that it did not admit. Call it under the queue's lock. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public void countHeldBack(long now) {
        heldBack++;
        noteFull(now);
    }

    public void noteRefusal() {
        refused = true;
    }

    private void noteFull(long now) {
        untimedCallsLeft = 0;
        fullAtNanos = now;
        watch();
    }

    /** Returns whether it has been full lately, or is on trial. */
    boolean isWatched() {
        return watched;
    }

    void watch() {
        if (!watched) {
            watched = true;
            pool.watch(this);
        }
    }

    /** Returns whether the next call to start should be timed. */
    public boolean wantsTiming() {
        return --untimedCallsLeft < 0 || restedInSecond != pool.second() || running.all() + 1 >= tuner.limit();
    }

    /** Counts a call that starts, until it is removed from the generation returned. */
    public Generation add(Priority priority) {
        return running.add(priority);
    }

    /** Like {@link #add}, for the count of all calls that compute. Returns null if this method's do not. */
    public @Nullable Generation addToCores(Priority priority) {
        return tuner.computes() ? pool.cores.running.add(priority) : null;
    }

    /** Times a call that has just been added. Returns null if the heap is full. */
    public @Nullable Run time(Priority priority, long deadlineNanos, long now) {
        int count = running.all();
        untimedCallsLeft = 0;
        try {
            if (count >= tuner.limit()) {
                noteFull(now);
            }
            Run run = new Run(now, count, priority, deadlineNanos);
            log.add(run);
            if (tuner.recent().isEmpty() && pool.lock.tryLock()) {
                try {
                    tuner.noteFirst(run);
                } finally {
                    pool.lock.unlock();
                }
            }
            return run;
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    /** Learns from a timed call that has ended, and has been removed from its generation. */
    public void learn(Run run, long cpuNanos, long now) {
        run.end(running.all() + 1, cpuNanos, now);
        if (pool.lock.tryLock()) {
            try {
                pool.cores.update(now);
                if (refused) {
                    refused = false;
                    tuner.noteRefusal(now);
                }
                Round calm = tuner.learn(run, watched ? now - fullAtNanos : Long.MAX_VALUE, now);
                if (calm != null) {
                    rest(calm, now);
                }
                running.age(tuner.recent().nanos(), now);
            } catch (OutOfMemoryError e) {
                // The thread is some call's, and the next to end will make up for this.
            } finally {
                pool.lock.unlock();
            }
        }
    }

    private void rest(Round calm, long now) {
        double callsPerRest =
                (double) (untimedCalls + calm.calls()) * REST_NANOS / (double) Math.max(1, now - restedAtNanos);
        untimedCalls = (int) Math.max(0, Math.min(MAX_UNTIMED_CALLS, callsPerRest - calm.calls()));
        untimedCallsLeft = untimedCalls;
        restedInSecond = pool.second();
        restedAtNanos = now;
    }

    /** Learns that time has passed. Call it under the pool's lock. */
    void onTime(long now) {
        int held = heldBack;
        boolean eased = now - fullAtNanos >= EASED_NANOS && running.all() < tuner.limit();
        if (!tuner.onTime(held - heldBackSeen, eased, now)) {
            pool.forget(this);
            watched = false;
        }
        heldBackSeen = held;
        running.age(tuner.recent().nanos(), now);
    }

    public int running() {
        return running.all();
    }

    int runningCritical() {
        return running.critical();
    }

    public int limit() {
        return tuner.limit();
    }

    String method() {
        return method;
    }

    Tuner tuner() {
        return tuner;
    }
}
