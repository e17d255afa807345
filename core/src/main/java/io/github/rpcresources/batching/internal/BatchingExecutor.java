package io.github.rpcresources.batching.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.util.internal.Recovery;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/**
 * Lets tasks that arrive together share the wake-up of a thread, and still has no task wait for another to end.
 *
 * <p>Tasks go into one queue, and a worker takes them until it is empty. <b>A queued task always has a worker on its
 * way</b>: whoever adds a task sends for one unless one is coming, and so does a worker that leaves tasks behind, before it
 * runs its own. Where cores are free, that worker arrives at once. Where they are busy, the running workers take most tasks
 * first. Each side writes before it reads what the other writes: a submitter adds and then looks for a worker, and a worker
 * says that it has arrived and then looks for a task. So one of them sees the other. Nothing takes a lock.
 *
 * <p>Each task that is accepted runs once. One task's interrupt or throw does not reach the next.
 *
 * <p>If no thread can be had, {@link #execute} throws what the pool threw, and its task never runs. A task that was accepted
 * before then waits for a running worker, or for the next thread that can be had. There is always such a worker, since a
 * submitter counts only on one that the pool has accepted.
 */
final class BatchingExecutor implements Executor {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Executor pool;
    private final Recovery noThread;

    /** The last worker that was sent for. Workers count on it already, or all would send for one at the same time. */
    private volatile Worker asked = new Worker(false);

    /** The last worker that the pool has accepted. */
    private volatile Worker promised = asked;

    /** {@code pool} must give each task a thread at once, or throw. */
    BatchingExecutor(Executor pool) {
        this.pool = pool;
        this.noThread = new Recovery(
                RpcResources.class,
                "No thread could be started for gRPC calls, so some wait for those that are running");
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (!promised.coming) {
            try {
                sendForAWorker();
            } catch (Throwable refused) {
                // If the task has gone, a running worker has taken it.
                if (tasks.remove(task)) {
                    throw refused;
                }
            }
        }
    }

    private void sendForAWorker() {
        var worker = new Worker(true);
        asked = worker;
        try {
            pool.execute(worker);
        } catch (Throwable refused) {
            worker.coming = false;
            throw refused;
        }
        promised = worker;
    }

    /** One wake-up of a thread. */
    private final class Worker implements Runnable {
        volatile boolean coming;

        Worker(boolean coming) {
            this.coming = coming;
        }

        @Override
        public void run() {
            coming = false;
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                provideForTheRest();
                Thread.interrupted(); // One task's interrupt is not for the next.
                Recovery.runAndReport(task);
            }
        }

        private void provideForTheRest() {
            try {
                if (!asked.coming && !tasks.isEmpty()) {
                    sendForAWorker();
                }
            } catch (Throwable refused) {
                noThread.note(refused);
            }
        }
    }
}
