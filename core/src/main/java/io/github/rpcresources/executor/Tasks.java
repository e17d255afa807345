package io.github.rpcresources.executor;

import io.github.rpcresources.executor.internal.Worker;
import java.util.concurrent.CancellationException;

/** What a running task can call. */
public final class Tasks {
    private Tasks() {}

    /**
     * Lets the executor apply limits and priorities in the middle of a long task, which may pause the calling thread.
     * It is cheap enough for every turn of a loop, and does nothing outside a task. Avoid calling it with a lock held:
     * whoever wants that lock waits out the pause too.
     *
     * @throws CancellationException if the task has been cancelled or its thread interrupted
     */
    public static void checkpoint() {
        if (Thread.currentThread() instanceof Worker worker) {
            worker.checkpoint();
        }
    }
}
