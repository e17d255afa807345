package io.github.rpcresources.executor.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;

/**
 * The unfinished futures for which tasks are in {@code Tasks.await}. A task whose future is done has only yet to wake, and
 * so is in no deadlock.
 *
 * <p>A future may take one of the app's locks to tell its state, so none is asked under the executor's lock. A deadlock
 * begins when a task ends or starts to wait, so its thread asks them just before that.
 */
final class AwaitedFutures {
    private final Map<Task, Future<?>> unfinished = new ConcurrentHashMap<>();

    void add(Task waiter, Future<?> future) {
        unfinished.put(waiter, future);
    }

    void remove(Task waiter) {
        unfinished.remove(waiter);
    }

    /** Call it without the executor's lock. */
    void dropFinished() {
        if (!unfinished.isEmpty()) {
            unfinished.values().removeIf(Future::isDone);
        }
    }

    boolean holdsUp(Task waiter) {
        return unfinished.containsKey(waiter);
    }
}
