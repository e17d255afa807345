package io.github.rpcresources.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.util.internal.Recovery;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs every task exactly once. It goes to an idle thread, else to a new thread, else to the backlog, and if none of
 * those can be had, for whatever reason, the caller runs it. Idle threads end after a minute.
 *
 * <p>A {@code ThreadPoolExecutor} cannot promise that on a full heap: {@code execute} may throw after it has queued the
 * task, and a thread may die while it waits and leave the queue to nobody.
 */
final class ElasticPool implements Executor {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final ThreadFactory factory;
    private final int maxThreads;
    private final IntPredicate callerRuns;
    private final Recovery recovery;

    /** Linked, because an {@code ArrayDeque} that fails to grow forgets all that it holds. */
    @GuardedBy("this")
    @SuppressWarnings("JdkObsolete")
    private final Queue<Runnable> backlog = new LinkedList<>();

    /** Last in, first out, so that surplus threads time out. */
    @GuardedBy("this")
    private final List<Member> idle = new ArrayList<>();

    @GuardedBy("this")
    private int threads;

    @GuardedBy("this")
    private boolean closed;

    /** {@code callerRuns} is asked when all threads are busy, with the length of the backlog and on the caller's thread. */
    ElasticPool(ThreadFactory factory, int maxThreads, IntPredicate callerRuns, Recovery recovery) {
        this.factory = factory;
        this.maxThreads = maxThreads;
        this.callerRuns = callerRuns;
        this.recovery = recovery;
    }

    /** Makes a pool for callers that must not be held up: once all its threads are busy, tasks queue. */
    static ElasticPool queueing(ThreadFactory factory, int maxThreads, Recovery recovery) {
        return new ElasticPool(factory, maxThreads, backlog -> false, recovery);
    }

    @Override
    public void execute(Runnable task) {
        try {
            if (offer(task)) {
                return;
            }
        } catch (Throwable notTaken) {
            recovery.note(notTaken);
        }
        task.run();
    }

    /** In each branch, giving the task away is the last thing that can fail. */
    private synchronized boolean offer(Runnable task) {
        if (closed) {
            return false;
        }
        if (!idle.isEmpty()) {
            int last = idle.size() - 1;
            LockSupport.unpark(idle.get(last).thread);
            idle.remove(last).next = task;
        } else if (threads < maxThreads) {
            new Member(task).thread.start();
            threads++;
        } else if (callerRuns.test(backlog.size())) {
            return false;
        } else {
            backlog.add(task);
        }
        return true;
    }

    /** Lets the threads end once they have run what was accepted. */
    synchronized void close() {
        closed = true;
        idle.forEach(member -> LockSupport.unpark(member.thread));
    }

    /** One thread. Its mutable fields are guarded by the pool's monitor. */
    private final class Member {
        private final Thread thread;
        private @Nullable Runnable next;
        private boolean listedAsIdle;
        private long idleSinceNanos;

        Member(Runnable first) {
            BooleanSupplier round = this::runOrWait;
            this.next = first;
            this.thread = factory.newThread(() -> recovery.repeat(round));
        }

        private boolean runOrWait() {
            Thread.interrupted(); // One task's interrupt is not for the next.
            Runnable task;
            synchronized (ElasticPool.this) {
                task = next != null ? next : backlog.poll();
                next = null;
                if (task != null) {
                    listedAsIdle = false;
                } else if (!stayIdle()) {
                    return false;
                }
            }
            if (task == null) {
                LockSupport.parkNanos(this, KEEP_ALIVE_NANOS);
                return true;
            }
            try {
                task.run();
            } catch (Throwable thrown) {
                Recovery.reportUncaught(thrown);
            }
            return true;
        }

        /** Returns false if the thread has left the pool instead. */
        @GuardedBy("ElasticPool.this")
        private boolean stayIdle() {
            long now = System.nanoTime();
            if (!listedAsIdle) {
                idle.add(this);
                listedAsIdle = true;
                idleSinceNanos = now;
            }
            if (closed || now - idleSinceNanos >= KEEP_ALIVE_NANOS) {
                idle.remove(this);
                threads--;
                return false;
            }
            return true;
        }
    }
}
