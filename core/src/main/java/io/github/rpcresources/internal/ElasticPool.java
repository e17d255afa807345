package io.github.rpcresources.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.util.internal.Recovery;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs every task exactly once, and none behind another. A task goes to an idle thread, else to a new thread, and if
 * neither can be had, for whatever reason, the caller runs it. Idle threads end after a minute.
 *
 * <p>A {@code ThreadPoolExecutor} cannot promise that on a full heap: {@code execute} may throw after it has passed the
 * task on, and its threads allocate as they wait, and so die just when no new one can be made.
 */
final class ElasticPool implements Executor {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final ThreadFactory factory;
    private final Recovery recovery;

    /** Last in, first out, so that surplus threads time out. */
    @GuardedBy("this")
    private final List<Member> idle = new ArrayList<>();

    @GuardedBy("this")
    private boolean closed;

    ElasticPool(ThreadFactory factory, Recovery recovery) {
        this.factory = factory;
        this.recovery = recovery;
    }

    @Override
    public void execute(Runnable task) {
        if (!offer(task)) {
            task.run();
        }
    }

    /** Returns whether one of the pool's threads has taken the task. Never throws. */
    boolean offer(Runnable task) {
        try {
            return giveToAThread(task);
        } catch (Throwable notTaken) {
            recovery.note(notTaken);
            return false;
        }
    }

    /** In each branch, giving the task away is the last thing that can fail. */
    private synchronized boolean giveToAThread(Runnable task) {
        if (closed) {
            return false;
        }
        if (idle.isEmpty()) {
            new Member(task).thread.start();
        } else {
            int last = idle.size() - 1;
            LockSupport.unpark(idle.get(last).thread);
            idle.remove(last).next = task;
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
                task = next;
                next = null;
                if (task != null) {
                    listedAsIdle = false;
                } else if (!stayIdle()) {
                    return false;
                }
            }
            if (task == null) {
                LockSupport.parkNanos(this, KEEP_ALIVE_NANOS);
            } else {
                Recovery.runAndReport(task);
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
                return false;
            }
            return true;
        }
    }
}
