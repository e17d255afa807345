package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.executor.internal.Task.State;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the workers' threads for tasks that have stopped without saying so, and frees their places.
 *
 * <p>Only the executor's own futures announce a wait. A {@code CompletableFuture} or a latch does not tell what will end
 * it, so that is presumed here, and may be wrong: a task can submit another and then wait for the network. So the more
 * tasks are waiting already, the longer a run queue must have stood still for one more to join them. A deadlock outlasts
 * any such time, whereas slow work keeps its queue moving and gets few extra threads.
 *
 * <p>Guarded by the dispatcher's lock.
 */
final class WorkerWatch {
    private static final long SOONEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LATEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    /** Futures and latches are how tasks are usually awaited, so this many such waits are believed at first sight. */
    private static final int BELIEVED_AT_ONCE = 16;

    private static final long PATIENCE_PER_LIKELY_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long PATIENCE_PER_OTHER_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final SchedulingPolicy policy;
    private final Clocks clocks;

    private long childSubmittedNanos;
    private long joinPresumedNanos;
    private long allStillNanos;

    WorkerWatch(SchedulingPolicy policy, Clocks clocks) {
        this.policy = policy;
        this.clocks = clocks;
        this.childSubmittedNanos = clocks.nanoTime() - Sighting.STUCK_NANOS;
        this.joinPresumedNanos = childSubmittedNanos;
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
        int still = 0;
        long shortest = Long.MAX_VALUE;
        for (Worker worker : workers) {
            Task task = worker.assigned;
            if (task == null || !task.state.isInTurn() || task.waitsFor != null) {
                continue;
            }
            if (task.state == State.RUNNING && !policy.hasTasksToRun()) {
                task.sighting = null; // It keeps nobody waiting.
                continue;
            }
            Sighting sighting = task.sighting();
            Thread.State doing = worker.getState();
            sighting.noteBlocker(blockerOf(worker, doing), now);
            sighting.noteCpu(cpuNanosOf(worker), doing == Thread.State.RUNNABLE, now);
            policy.presume(task, judge(task, sighting, now));
            if (task.state == State.RUNNING || task.state == State.BLOCKED) {
                still++;
                shortest = Math.min(shortest, sighting.stillNanos());
            }
        }
        allStillNanos = still >= policy.threads ? shortest : 0;
    }

    /** Returns for how long every worker has been blocked while a task that no limit holds back was queued. */
    long stalledNanos(long now) {
        return Math.min(allStillNanos, policy.longestWaitForAWorkerNanos(now));
    }

    private State judge(Task task, Sighting sighting, long now) {
        if (task.offspring != null
                && sighting.isWaiting()
                && (task.state == State.WAITING || mayWaitForOffspring(task, sighting, now))) {
            return State.WAITING;
        }
        if (sighting.isStuck() && sighting.isOnAFuture()) {
            if (task.state == State.JOINING) {
                return State.JOINING;
            }
            if (policy.hasQueuedAppFutures()
                    && !policy.hasManyWaiters()
                    && now - joinPresumedNanos >= Sighting.STUCK_NANOS) {
                joinPresumedNanos = now;
                return State.JOINING;
            }
        }
        return sighting.stillNanos() > 0 && policy.hasSpareFor(task) ? State.BLOCKED : State.RUNNING;
    }

    private boolean mayWaitForOffspring(Task task, Sighting sighting, long now) {
        boolean likely = (sighting.isOnAFuture() || sighting.isOnALatch()) && !task.runQueue.leavesChildren;
        long patienceNanos = likely
                ? (policy.waiting() - BELIEVED_AT_ONCE) * PATIENCE_PER_LIKELY_WAIT_NANOS
                : (policy.waiting() + 1) * PATIENCE_PER_OTHER_WAIT_NANOS;
        return policy.mayAddWaiter()
                && Math.min(sighting.waitedNanos(), now - task.runQueue.movedAtNanos) >= patienceNanos;
    }

    private static @Nullable Object blockerOf(Worker worker, Thread.State doing) {
        if (doing != Thread.State.WAITING && doing != Thread.State.TIMED_WAITING) {
            return null;
        }
        Object blocker = LockSupport.getBlocker(worker);
        if (blocker == null) {
            return doing == Thread.State.WAITING ? Sighting.Unnamed.SIGNAL : Sighting.Unnamed.SLEEP;
        }
        // One that has just been given its turn may not have woken yet.
        return blocker instanceof Dispatcher ? null : blocker;
    }

    private long cpuNanosOf(Worker worker) {
        try {
            return clocks.threadCpuNanos(worker);
        } catch (RuntimeException unreadable) {
            return -1;
        }
    }
}
