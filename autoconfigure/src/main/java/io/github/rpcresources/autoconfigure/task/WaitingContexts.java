package io.github.rpcresources.autoconfigure.task;

import io.github.rpcresources.spi.WorkContext;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The contexts of the tasks that a pool has been given and has not started, kept beside them. Any thread may use it, and
 * no one lock is taken for all tasks.
 *
 * <p>Nothing tells us of a task that is rejected or removed. So tasks are held weakly, and the contexts are compared with
 * the pool's queue once there are far more of them. A task that is submitted many times takes its newest context first, so
 * that one left behind is not taken in place of each later one.
 */
final class WaitingContexts {
    static final int SPARE = 256;

    /** Each task's contexts, newest first. They are touched only inside the map's own {@code compute} methods. */
    private final ConcurrentMap<TaskKey, Deque<Optional<WorkContext>>> byTask = new ConcurrentHashMap<>();

    private final AtomicInteger count = new AtomicInteger();
    private final AtomicBoolean sweeping = new AtomicBoolean();

    void add(Runnable task, @Nullable WorkContext workContext, Collection<Runnable> queue) {
        var key = new TaskKey(task);
        if (workContext == null && !byTask.containsKey(key)) {
            return;
        }
        if (count.get() >= 2L * queue.size() + SPARE && sweeping.compareAndSet(false, true)) {
            try {
                keepOnly(queue);
            } finally {
                sweeping.set(false);
            }
        }
        byTask.compute(key, (same, known) -> {
            Deque<Optional<WorkContext>> contexts = known == null ? new ArrayDeque<>(1) : known;
            contexts.addFirst(Optional.ofNullable(workContext));
            return contexts;
        });
        count.incrementAndGet();
    }

    @Nullable
    WorkContext take(Runnable task) {
        var taken = new AtomicReference<@Nullable WorkContext>();
        byTask.computeIfPresent(new TaskKey(task), (same, contexts) -> {
            taken.set(contexts.removeFirst().orElse(null));
            count.decrementAndGet();
            return contexts.isEmpty() ? null : contexts;
        });
        return taken.get();
    }

    int size() {
        return count.get();
    }

    /** Tasks are listed before the queue is read, so one that is first submitted meanwhile is left alone. */
    private void keepOnly(Collection<Runnable> queue) {
        List<TaskKey> known = List.copyOf(byTask.keySet());
        Map<TaskKey, Integer> timesQueued = new HashMap<>();
        for (Runnable queued : queue) {
            timesQueued.merge(new TaskKey(queued), 1, Integer::sum);
        }
        for (TaskKey task : known) {
            byTask.computeIfPresent(task, (same, contexts) -> {
                while (contexts.size() > timesQueued.getOrDefault(task, 0)) {
                    contexts.removeLast();
                    count.decrementAndGet();
                }
                return contexts.isEmpty() ? null : contexts;
            });
        }
    }

    /** Compares tasks by identity, and so runs none of the app's code. */
    private static final class TaskKey extends WeakReference<Runnable> {
        private final int hash;

        TaskKey(Runnable task) {
            super(task);
            this.hash = System.identityHashCode(task);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof TaskKey task && hash == task.hash && refersTo(task.get());
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
