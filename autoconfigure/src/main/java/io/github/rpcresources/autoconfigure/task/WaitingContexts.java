package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.spi.WorkContext;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The bills of the tasks that a pool has been given and has not started, kept beside them. Any thread may use it.
 *
 * <p>Nothing tells us of a task that is rejected or removed. So tasks are held weakly, and the bills are compared with the
 * pool's queue once there are far more of them. A task that is submitted many times takes its newest bill first, so that
 * one left behind is not taken in place of each later one.
 */
final class WaitingContexts {
    static final int SPARE = 256;

    private Map<Task, Deque<Optional<WorkContext>>> byTask = new HashMap<>();
    private int count;

    synchronized void add(Runnable task, @Nullable WorkContext workContext, Collection<Runnable> queue) {
        var key = new Task(task);
        if (workContext == null && !byTask.containsKey(key)) {
            return;
        }
        if (count >= 2L * queue.size() + SPARE) {
            keepOnly(queue);
        }
        contextsOf(key, byTask).addFirst(Optional.ofNullable(workContext));
        count++;
    }

    synchronized @Nullable WorkContext take(Runnable task) {
        var key = new Task(task);
        Deque<Optional<WorkContext>> bills = byTask.get(key);
        if (bills == null) {
            return null;
        }
        if (bills.size() == 1) {
            byTask.remove(key);
        }
        count--;
        return bills.removeFirst().orElse(null);
    }

    synchronized int size() {
        return count;
    }

    private void keepOnly(Collection<Runnable> queue) {
        Map<Task, Deque<Optional<WorkContext>>> kept = new HashMap<>();
        count = 0;
        for (Runnable queued : queue) {
            var key = new Task(queued);
            Deque<Optional<WorkContext>> bills = byTask.get(key);
            if (bills != null && !bills.isEmpty()) {
                contextsOf(key, kept).addLast(bills.removeFirst());
                count++;
            }
        }
        byTask = kept;
    }

    private static Deque<Optional<WorkContext>> contextsOf(Task key, Map<Task, Deque<Optional<WorkContext>>> byTask) {
        return byTask.computeIfAbsent(key, task -> new ArrayDeque<>(1));
    }

    /** Compares tasks by identity, and so runs none of the app's code. */
    private static final class Task extends WeakReference<Runnable> {
        private final int hash;

        Task(Runnable task) {
            super(task);
            this.hash = System.identityHashCode(task);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Task task && hash == task.hash && refersTo(task.get());
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
