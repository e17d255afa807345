package io.github.rpcresources.executor;

import io.github.rpcresources.executor.internal.Worker;
import java.util.concurrent.CancellationException;

/** What a running task or handler can call. */
public final class Tasks {
    private Tasks() {}

    /**
     * Marks a place where long work may be paused or given up. It is cheap enough for every turn of a loop.
     *
     * <p>In a task, it lets the executor apply limits and priorities, which may pause the calling thread. Avoid calling
     * it with a lock held: whoever wants that lock waits out the pause too. In work for an RPC, on any thread, it stops
     * that work if the method's settings or an operator say so. Anywhere else it does nothing.
     *
     * @throws CancellationException if the task has been cancelled or its thread interrupted, or if the work stops with
     *     its RPC
     */
    public static void checkpoint() {
        Worker.checkpoint();
    }
}
