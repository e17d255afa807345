package io.github.rpcresources.cpu.internal;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Brings the long segments of platform threads up to date, at a cost that does not grow with their number. For the sampler
 * only.
 *
 * <p>A thread that is computing is read every 100 ms, and there can be only so many of those to a core. The rest are
 * visited in turn, and their clocks are read the less often the more of them there are. Those that Java calls runnable
 * have a quota of their own, so that sleepers do not hide a new runaway. They cannot all be read, since a thread that
 * waits for a socket is one.
 */
final class PlatformThreadSampler {
    private static final int VISITS_PER_ROUND = 400;
    private static final long READ_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A thread that has used this much since its last reading counts as computing. */
    private static final long COMPUTING_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Collection<PlatformAccountStack> accountStacks;
    private final Consumer<Thread> retire;
    private final Set<PlatformAccountStack> computing = new HashSet<>();
    private final ReadQuota runnable = new ReadQuota(32, TimeUnit.MILLISECONDS.toNanos(2));
    private final ReadQuota asleep = new ReadQuota(8, TimeUnit.MILLISECONDS.toNanos(10));
    private Iterator<PlatformAccountStack> pass = Collections.emptyIterator();

    /** {@code accountStacks} is a live view, from which {@code retire} removes that of a thread which has ended. */
    PlatformThreadSampler(Collection<PlatformAccountStack> accountStacks, Consumer<Thread> retire) {
        this.accountStacks = accountStacks;
        this.retire = retire;
    }

    void sample(long now) {
        computing.removeIf(accountStack -> !accountStack.isInALongSegment(now)
                || (now - accountStack.refreshedAtNanos >= READ_EVERY_NANOS && !readsAsComputing(accountStack, now)));
        if (!pass.hasNext()) {
            pass = accountStacks.iterator();
            runnable.startPass();
            asleep.startPass();
        }
        runnable.startRound();
        asleep.startRound();
        for (int visits = 0; visits < VISITS_PER_ROUND && pass.hasNext(); ) {
            PlatformAccountStack accountStack = pass.next();
            Thread.State state = accountStack.thread.getState();
            if (state == Thread.State.TERMINATED) {
                retire.accept(accountStack.thread); // Not counted, so that no rate of new threads outruns this.
            } else {
                visits++;
                visit(accountStack, state == Thread.State.RUNNABLE, now);
            }
        }
    }

    private void visit(PlatformAccountStack accountStack, boolean isRunnable, long now) {
        accountStack.forgetLastAccount(now);
        if (!accountStack.isInALongSegment(now)) {
            return;
        }
        boolean urgent = isRunnable && !accountStack.wasRefreshedInThisSegment();
        if ((isRunnable ? runnable : asleep).allows(now - accountStack.refreshedAtNanos, urgent)
                && readsAsComputing(accountStack, now)) {
            computing.add(accountStack);
        }
    }

    private static boolean readsAsComputing(PlatformAccountStack accountStack, long now) {
        long before = accountStack.cpuNanos();
        accountStack.refreshedAtNanos = now;
        accountStack.catchUp(now);
        return accountStack.cpuNanos() - before >= COMPUTING_NANOS;
    }

    /** The readings that one kind of thread may have. */
    private static final class ReadQuota {
        private final int perRound;
        private final long restPerThreadNanos;
        private int left;
        private int threads;
        private long restNanos;

        ReadQuota(int perRound, long restPerThreadNanos) {
            this.perRound = perRound;
            this.restPerThreadNanos = restPerThreadNanos;
        }

        /** A thread that has been read rests until the others have had time for their turn. */
        void startPass() {
            restNanos = Math.max(READ_EVERY_NANOS, threads * restPerThreadNanos);
            threads = 0;
        }

        void startRound() {
            left = perRound;
        }

        /** Urgent readings may overdraw the round, or threads that come due together would keep a new runaway unread. */
        boolean allows(long unreadForNanos, boolean urgent) {
            threads++;
            boolean allowed = urgent ? left > -perRound : unreadForNanos >= restNanos && left > 0;
            left -= allowed ? 1 : 0;
            return allowed;
        }
    }
}
