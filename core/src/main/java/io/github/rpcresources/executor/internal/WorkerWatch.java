package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.util.internal.Clocks;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Looks at the workers' threads for tasks that have stopped without saying so, and offers their places to {@link StandIns}.
 *
 * <p>A thread does not tell what it is blocked on, so a blocked task keeps its part of its group's limits, and no task
 * passes those for it.
 *
 * <p>Guarded by the executor's lock.
 */
final class WorkerWatch {
    private static final long SOONEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LATEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    private final SchedulingPolicy policy;
    private final Clocks clocks;
    private long childSubmittedNanos;
    private long allStillNanos;

    WorkerWatch(SchedulingPolicy policy, Clocks clocks) {
        this.policy = policy;
        this.clocks = clocks;
        this.childSubmittedNanos = clocks.nanoTime() - TimeUnit.SECONDS.toNanos(1);
    }

    void noteChildSubmitted(long now) {
        childSubmittedNanos = now;
    }

    /** Returns how soon to look again. A task that waits for its child usually does so right after submitting it. */
    long lookInNanos(long now) {
        if (!policy.hasTasksToRun()) {
            return Throttles.NEVER;
        }
        return Math.max(SOONEST_LOOK_NANOS, Math.min((now - childSubmittedNanos) / 4, LATEST_LOOK_NANOS));
    }

    void look(List<Worker> workers, long now) {
        int watched = 0;
        long shortest = Long.MAX_VALUE;
        for (Worker worker : workers) {
            Task task = worker.assigned;
            if (task == null || (task.state != State.RUNNING && task.state != State.BLOCKED)) {
                continue;
            }
            if (task.state == State.RUNNING && !policy.hasTasksToRun()) {
                task.stillness = null; // It keeps nobody waiting.
                continue;
            }
            readClock(worker, task, now);
            policy.waiters.setBlocked(task, task.stillNanos() > 0 || (task.submissions != null && worker.isParked()));
            watched++;
            shortest = Math.min(shortest, task.stillNanos());
        }
        allStillNanos = watched >= policy.threads ? shortest : 0;
    }

    private void readClock(Worker worker, Task task, long now) {
        if (task.stillness == null) {
            task.stillness = new Stillness(clocks.threadCpuNanos(worker), now);
        } else if (task.stillness.wantsAReading(now)) {
            task.stillness.note(clocks.threadCpuNanos(worker), worker, now);
        }
    }

    /** Returns for how long every worker has been blocked while a task that no limit holds back was queued. */
    long stalledNanos(long now) {
        return Math.min(allStillNanos, policy.longestWaitForAWorkerNanos(now));
    }

    /** Returns for how long all the group's started tasks have been blocked, but for those in a known wait. */
    long blockedNanos(GroupState group, List<Worker> workers) {
        return group.paused > 0
                ? 0
                : workers.stream()
                        .map(worker -> worker.assigned)
                        .filter(task ->
                                task != null && group.equals(task.runQueue.group) && task.state != State.WAITING)
                        .mapToLong(Task::stillNanos)
                        .min()
                        .orElse(0);
    }
}
