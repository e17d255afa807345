package io.github.rpcresources.batching.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.util.internal.Recovery;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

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
 * <p>If no thread can be had, {@link #execute} throws what the pool threw, and its task never runs. Other tasks may have counted
 * on that thread, so it first asks again for them. If that fails too, they wait for a running worker or for the next task's.
 */
final class BatchingExecutor implements Executor {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean workerComing = new AtomicBoolean();
    private final Runnable worker = this::work;
    private final Executor pool;
    private final Recovery noThread = new Recovery(
            RpcResources.class, "No thread could be started for gRPC calls, so some wait for those that are running");

    /** {@code pool} must give each task a thread at once, or throw. */
    BatchingExecutor(Executor pool) {
        this.pool = pool;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        try {
            haveAWorkerCome();
        } catch (Throwable refused) {
            boolean takenByAWorker = !tasks.remove(task);
            provideForTheRest();
            if (!takenByAWorker) {
                throw refused;
            }
        }
    }

    private void haveAWorkerCome() {
        if (!workerComing.get() && workerComing.compareAndSet(false, true)) {
            try {
                pool.execute(worker);
            } catch (Throwable refused) {
                workerComing.set(false);
                throw refused;
            }
        }
    }

    /** Never throws. */
    private void provideForTheRest() {
        try {
            if (!tasks.isEmpty()) {
                haveAWorkerCome();
            }
        } catch (Throwable refused) {
            noThread.note(refused);
        }
    }

    private void work() {
        workerComing.set(false);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            provideForTheRest();
            Thread.interrupted(); // One task's interrupt is not for the next.
            Recovery.runAndReport(task);
        }
    }
}
