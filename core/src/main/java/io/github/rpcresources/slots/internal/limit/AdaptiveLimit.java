package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.util.internal.Clocks;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * A pool's adaptive limit: an {@link Allowance} for each method, and what those have in common.
 *
 * <p>One lock guards all that is learnt. Nobody ever waits for it: a thread that finds it taken leaves the work to the
 * next. What an arriving call reads is volatile.
 */
public final class AdaptiveLimit {
    private static final Logger LOGGER = System.getLogger(SlotPool.class.getName());

    /** A longer max wait is for the pool's queue, where priorities hold, and not for the queue at a bottleneck. */
    private static final long MAX_SPARE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final ReentrantLock lock = new ReentrantLock();
    final CoreLimit cores;
    final Stakes stakes = new Stakes();

    /** The methods that are full or on trial. Only those need to hear that time has passed. */
    private final Set<Allowance> watched = new CopyOnWriteArraySet<>();

    private final String poolName;
    private final Clocks clocks;
    private volatile boolean inForce;
    private volatile boolean enforced;
    private volatile int cuts;
    private volatile int second;
    private volatile long maxSpareNanos;

    public AdaptiveLimit(String poolName, Clocks clocks) {
        this.poolName = poolName;
        this.clocks = clocks;
        this.cores = new CoreLimit(clocks);
    }

    /** Switches the limit on or off. One that is not enforced holds no call back, and so can try nothing. */
    public void configure(boolean adaptive, boolean enforce, boolean fairShare, long maxWaitNanos) {
        stakes.setSharedFairly(fairShare);
        maxSpareNanos = Math.min(maxWaitNanos, MAX_SPARE_NANOS);
        enforced = enforce;
        inForce = adaptive;
    }

    /** Makes the allowance of one method. Make it once, and keep it. */
    public Allowance newAllowance(String method) {
        return new Allowance(this, method, clocks.nanoTime());
    }

    /** Learns that time has passed, in which perhaps no call has ended. */
    public void onTime(long now) {
        if (inForce && lock.tryLock()) {
            try {
                second = (int) TimeUnit.NANOSECONDS.toSeconds(now);
                cores.update(now);
                watched.forEach(method -> method.onTime(now));
            } finally {
                lock.unlock();
            }
        }
    }

    /** Returns the slots in use, plus those that the limited methods have left. With none limited, one method's margin. */
    public int slots(int inUse) {
        int room = 0;
        boolean any = false;
        boolean onCpu = false;
        for (Allowance method : watched) {
            if (method.tuner().isHeldByCores()) {
                onCpu = true;
            } else if (method.mayRefuse()) {
                any = true;
                room += method.limit() - method.running();
            }
        }
        return Math.max(1, inUse + (any || onCpu ? room + (onCpu ? cores.room(false) : 0) : Allowance.MARGIN));
    }

    /** Returns whether some method is held to a bottleneck. */
    public boolean isLimiting() {
        for (Allowance method : watched) {
            if (method.mayRefuse()) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether this many callbacks at once, of streams that take no turns, are more than a full CPU has use for. */
    public boolean isOverrunBy(int inUse) {
        return cores.isSaturated() && inUse >= cores.slots();
    }

    /** Says in words what the limit is doing. */
    public String reason() {
        for (Allowance method : watched) {
            if (method.mayRefuse()) {
                return method.tuner().seemsToCompute()
                        ? "The CPU is the bottleneck: more calls at once would only slow each other down."
                        : "Something that calls wait for is the bottleneck: those of " + method.method()
                                + " take longer when more run at once.";
            }
        }
        return isCutting()
                ? "Calls may be slowing each other down. Fewer run at once to test that, and none is refused."
                : "No bottleneck is known, so the limit rises as needed and refuses nothing.";
    }

    /** Returns the calls that run in slowed methods, and are not critical. */
    int slowedLesserCalls() {
        int calls = 0;
        for (Allowance method : watched) {
            calls += method.isSlowed() ? method.running() - method.runningCritical() : 0;
        }
        return calls;
    }

    /** Returns whether some method tries fewer calls at once. Other slowed methods must not take up what it leaves. */
    boolean isCutting() {
        return cuts > 0;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written under the lock.
    void countCuts(int change) {
        cuts += change;
    }

    /** Returns a number that changes about once a second, and costs no reading of the clock. */
    int second() {
        return second;
    }

    boolean isInForce() {
        return inForce;
    }

    boolean isEnforced() {
        return enforced;
    }

    /** Returns how long a call with this deadline and run time can be delayed, and still be in time. */
    double spareNanos(long deadlineNanos, double runNanos) {
        return Math.max(0, Math.min((double) maxSpareNanos, (double) deadlineNanos - runNanos));
    }

    void watch(Allowance method) {
        watched.add(method);
    }

    void forget(Allowance method) {
        watched.remove(method);
    }

    void log(Supplier<String> decision) {
        try {
            LOGGER.log(Level.DEBUG, () -> "Pool '" + poolName + "': " + decision.get());
        } catch (RuntimeException brokenLogging) {
            // The thread is some call's, which must not fail for this.
        }
    }
}
