package io.github.rpcresources.executor;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.internal.KnownWait;
import io.github.rpcresources.executor.internal.Worker;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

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

    /**
     * Like {@link Future#get()}, and tells the executor that the calling task waits for other tasks. It gives up its place
     * meanwhile, and they may pass {@code max-concurrency} and {@code memory-limit} if nothing could end otherwise.
     *
     * <p>A group's own futures need no such help. Any other, such as one from {@code CompletableFuture.supplyAsync} or
     * {@code allOf}, stands for all the unfinished tasks that the calling task has submitted. So do not use this to wait
     * for something that no task will complete, such as a reply from the network. Outside a task it only waits.
     */
    @CanIgnoreReturnValue
    public static <T extends @Nullable Object> T await(Future<T> future)
            throws InterruptedException, ExecutionException {
        try (KnownWait wait = KnownWait.beginFor(future)) {
            return future.get();
        }
    }

    /** Like {@link #await(Future)}, for at most the given time. */
    @CanIgnoreReturnValue
    public static <T extends @Nullable Object> T await(Future<T> future, Duration timeout)
            throws InterruptedException, ExecutionException, TimeoutException {
        try (KnownWait wait = KnownWait.beginFor(future)) {
            return future.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        }
    }
}
