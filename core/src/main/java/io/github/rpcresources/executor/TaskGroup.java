package io.github.rpcresources.executor;

import io.github.rpcresources.policy.Priority;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that share a queue, a default priority and a set of limits. Not for implementing.
 *
 * <p>Submitting throws {@link RejectedExecutionException} if the queue is full, if the task reserves more memory than
 * the group may ever hold, or if the group is shut down. Shutting a group down leaves the other groups running.
 */
public interface TaskGroup extends ExecutorService {
    /** Returns the name as it was configured. */
    String name();

    /** Returns a view of this group whose tasks have the given priority. Queue, limits and shutdown are shared. */
    TaskGroup withPriority(Priority priority);

    /** Returns a view of this group whose tasks each reserve this much of its memory limit from start to end. */
    TaskGroup withReservation(long bytes);

    /** Submits a task that runs in steps, and holds no thread while it is throttled or preempted between them. */
    Future<Void> submitResumable(ResumableTask task);

    /**
     * Like {@code CompletableFuture.supplyAsync} on this group, with a future that the executor knows. A wait for it is a
     * known one, and it is cancelled if its task is dropped at shutdown. Cancelling it does not stop a task that has started.
     */
    <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task);
}
