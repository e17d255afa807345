package io.github.rpcresources.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.util.internal.Recovery;
import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets one kind of task take only so many of the pool's threads at once. The rest wait in a backlog, which those threads
 * work off before they go back. Like the pool, it runs every task exactly once, if need be on the caller's thread.
 */
final class LimitedExecutor implements Executor {
    private final ElasticPool pool;
    private final int maxThreads;
    private final IntPredicate callerRuns;

    /** Linked, because an {@code ArrayDeque} that fails to grow forgets all that it holds. */
    @GuardedBy("this")
    @SuppressWarnings("JdkObsolete")
    private final Queue<Runnable> backlog = new LinkedList<>();

    @GuardedBy("this")
    private int threads;

    /** {@code callerRuns} is asked when all threads are busy, with the length of the backlog and on the caller's thread. */
    LimitedExecutor(ElasticPool pool, int maxThreads, IntPredicate callerRuns) {
        this.pool = pool;
        this.maxThreads = maxThreads;
        this.callerRuns = callerRuns;
    }

    @Override
    public void execute(Runnable task) {
        if (!offer(task)) {
            task.run();
        }
    }

    /** Returns false, in place of running the task on this thread. */
    synchronized boolean offer(Runnable task) {
        try {
            if (threads >= maxThreads) {
                return !callerRuns.test(backlog.size()) && backlog.add(task);
            }
            if (!pool.offer(() -> runWithBacklog(task))) {
                return false;
            }
            threads++;
            return true;
        } catch (Error notTaken) {
            // On a full heap the first use of a lambda may throw other errors than OutOfMemoryError.
            return false;
        }
    }

    private void runWithBacklog(Runnable first) {
        for (Runnable task = first; task != null; task = nextOrLeave()) {
            Recovery.runAndReport(task);
            Thread.interrupted(); // One task's interrupt is not for the next.
        }
    }

    private synchronized @Nullable Runnable nextOrLeave() {
        Runnable task = backlog.poll();
        if (task == null) {
            threads--;
        }
        return task;
    }
}
