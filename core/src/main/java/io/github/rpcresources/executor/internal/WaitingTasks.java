package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.Task.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that have started and then stopped for something else. Each keeps its thread, but frees its place for
 * another task. A task is <em>waiting</em> if it has said what it waits for, and <em>blocked</em> if the
 * {@link WorkerWatch} has only seen it stop.
 *
 * <p>The executor's lock guards this, but for {@link #futures}.
 */
final class WaitingTasks {
    /** Each waiting task holds a thread. At most this many do, or sixteen for each worker if that is more. */
    private static final int MIN_CAPACITY = 1024;

    /** How many tasks may be waiting. Blocked ones do not count. */
    final int capacity;

    final TaskList newestFirst = new TaskList();
    final AwaitedFutures futures = new AwaitedFutures();

    private final Object lock;
    private final TaskStates states;

    WaitingTasks(Object lock, TaskStates states, int threads) {
        this.lock = lock;
        this.states = states;
        this.capacity = (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_CAPACITY, 16L * threads));
    }

    boolean hasRoom() {
        return states.waiting() < capacity;
    }

    /** Returns whether the threads that are left should be kept for waits that cannot end without them. */
    boolean areMany() {
        return states.waiting() >= capacity / 4;
    }

    /**
     * Frees the place of a task that has just been charged, until {@link #endWait}. It waits for the first of the others
     * to end. Failing those, it waits for a future, which its submissions will complete.
     */
    void beginWait(Task task, @Nullable List<Task> others, boolean awaitsAFuture) {
        assert Thread.holdsLock(lock);
        states.move(task, State.WAITING, newestFirst, true);
        task.waitsFor = others;
        task.awaitsAFuture = awaitsAFuture;
        task.stillness = null;
    }

    /** The task goes on at once, even if every place is taken: it may hold a lock, or have set a timeout. */
    void endWait(Task task, long now) {
        assert Thread.holdsLock(lock);
        if (task.state == State.WAITING) {
            task.chargedUntilNanos = now;
            states.move(task, State.RUNNING, null, false);
        }
    }

    /** The task is plainly running, whatever its thread was last seen to do. */
    void noteAtWork(Task task) {
        setBlocked(task, false);
        task.stillness = null;
    }

    /** Notes whether a task's thread was seen to have stopped. */
    void setBlocked(Task task, boolean stopped) {
        assert Thread.holdsLock(lock);
        if (task.state == State.RUNNING && stopped) {
            states.move(task, State.BLOCKED, newestFirst, true);
        } else if (task.state == State.BLOCKED && !stopped) {
            states.move(task, State.RUNNING, null, false);
        }
    }

    /**
     * Ends the waits that were for this task. The waiters get their places back before their threads have woken, or other
     * tasks would take them.
     */
    void endWaitsFor(Task ending, @Nullable Task parent, long now) {
        if (parent != null && parent.submissions == null && parent.waitsFor == null) {
            endWait(parent, now);
            noteAtWork(parent);
        }
        if (states.waiting() > 0) {
            for (Task waiter : newestFirst) {
                if (waiter.waitsFor != null && waiter.waitsFor.contains(ending)) {
                    waiter.waitsFor = null;
                    if (!waiter.awaitsAFuture || waiter.submissions == null) {
                        endWait(waiter, now);
                    }
                }
            }
        }
    }
}
