package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.internal.Task.Outcome;
import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.util.internal.WarnOnce;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the policy's decisions on threads.
 *
 * <p>One lock guards the policy, the tasks and the workers. Whoever changes something under it calls {@link #dispatch}
 * before letting go, which hands out every task that may run and sets the alarm for those that may not. So no task
 * depends on the sampler. The app's code never runs under the lock.
 */
final class Dispatcher {
    private static final int LOCK_SPINS = 100;

    final ReentrantLock lock = new ReentrantLock();
    final SchedulingPolicy policy;
    final Workers workers;
    final Clocks clocks;

    private final int queueCapacity;
    private final WakeupThread timekeeper;
    private final WarnOnce allocationUnknown = new WarnOnce(DefaultPriorityExecutor.class);
    private volatile boolean allocationMeasured = true;

    Dispatcher(SchedulingPolicy policy, int queueCapacity, Ledger ledger) {
        this.policy = policy;
        this.queueCapacity = queueCapacity;
        this.clocks = ledger.clocks();
        this.workers = new Workers(name -> new Worker(name, this, ledger, lock.newCondition()));
        this.timekeeper = new WakeupThread(lock, clocks, workers, this::onAlarm);
    }

    /** Returns what the action gives under the lock. For all but the paths that every task takes. */
    <T extends @Nullable Object> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    void runLocked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Spins briefly first, on the paths that every task takes: the lock is held for far less than parking would cost.
     */
    private void lockEagerly() {
        for (int spins = 0; spins < LOCK_SPINS && lock.isLocked(); spins++) {
            Thread.onSpinWait();
        }
        lock.lock();
    }

    void submit(Task task) {
        GroupState group = task.runQueue.group;
        int depth;
        String refusal;
        lockEagerly();
        try {
            depth = group.queued + group.started;
            refusal = group.refusal(task, queueCapacity);
            if (refusal == null) {
                long now = clocks.nanoTime();
                policy.add(task, now);
                dispatch(now);
            } else {
                group.totals.rejected++;
            }
        } finally {
            lock.unlock();
        }
        group.depth.record(depth);
        if (refusal != null) {
            throw new RejectedExecutionException("Task group \"" + group.name + "\" " + refusal);
        }
    }

    private void dispatch(long now) {
        for (Task task = policy.next(now); task != null; task = policy.next(now)) {
            if (task.worker != null) {
                task.worker.wakeUp.signal();
            } else if (!workers.assign(task)) {
                policy.pause(task, now);
                break;
            }
        }
        long delay = policy.reviewInNanos();
        if (delay != Throttles.NEVER) {
            timekeeper.wakeBy(now + delay);
        }
    }

    /** Like {@link #dispatch}, and brings the reasons for holding groups up to date even if no worker is free. */
    void review() {
        long now = clocks.nanoTime();
        policy.review(now);
        dispatch(now);
    }

    /** Returns the calling worker's next task, or null if the worker is to end. */
    @Nullable
    Task awaitTask(Worker worker) {
        lock.lock();
        try {
            workers.awaitAssignment(worker);
            return takeUp(worker);
        } finally {
            lock.unlock();
        }
    }

    /** Ends the turn of a task that has returned, and gives the worker's next task if there is one already. */
    @Nullable
    Task endTurn(Worker worker, Task task, Outcome outcome) {
        lockEagerly();
        try {
            long now = clocks.nanoTime();
            worker.usage.charge(policy, task, now);
            workers.release(worker, task);
            if (task.hasMoreSteps()) {
                policy.pause(task, now);
            } else {
                // A resumable task can be cancelled after its last turn has found it unfinished.
                boolean cancelled = task.command instanceof ResumableFuture resumable && resumable.isCancelled();
                end(task, cancelled ? Outcome.CANCELLED : outcome, now);
            }
            dispatch(now);
            return takeUp(worker);
        } finally {
            lock.unlock();
        }
    }

    /** Leaves the worker interrupted if, and only if, that was meant for the task that it now takes up. */
    private static @Nullable Task takeUp(Worker worker) {
        Task task = worker.assigned;
        if (task != null && task.stopped) {
            worker.interrupt();
        } else {
            Thread.interrupted();
        }
        return task;
    }

    /** Ends a turn at a checkpoint, and returns when the task has its next one or has been cancelled. */
    void checkIn(Worker worker, Task task) {
        lock.lock();
        try {
            long now = clocks.nanoTime();
            worker.usage.charge(policy, task, now);
            policy.pause(task, now);
            dispatch(now);
            while (task.state == State.PAUSED && !task.isCancelled() && !worker.isInterrupted()) {
                try {
                    // Timed, because a future that the app made itself does not say when it is cancelled.
                    worker.wakeUp.awaitNanos(SchedulingPolicy.STALL_NANOS);
                } catch (InterruptedException e) {
                    worker.interrupt();
                }
            }
            if (task.state == State.PAUSED) {
                policy.resumeAnyway(task, clocks.nanoTime());
                review();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Acts on the cancelling of a task's future: wakes the task if it is parked, and ends it if it has no thread. */
    void cancelled(Task task) {
        runLocked(() -> {
            if (task.worker != null) {
                task.worker.wakeUp.signal();
            } else if (task.state == State.QUEUED || task.state == State.PAUSED) {
                end(task, Outcome.CANCELLED, clocks.nanoTime());
                review();
            }
        });
    }

    /** Needs the lock. */
    void end(Task task, Outcome outcome, long now) {
        policy.end(task, outcome, now);
        task.runQueue.group.signalIfTerminated();
    }

    /** Charges the tasks that have not checked in for long, as far as the sampler has measured them. */
    void tick() {
        runLocked(() -> {
            long now = clocks.nanoTime();
            for (Worker worker : workers.all()) {
                Task task = worker.assigned;
                if (task != null && task.state == State.RUNNING && worker.usage.hasNews()) {
                    worker.usage.charge(policy, task, now);
                }
            }
            policy.gates.backoff.update(now);
            review();
        });
    }

    private void onAlarm() {
        HeapGate gate = policy.gates.heap;
        boolean collect = locked(() -> {
            review();
            return gate.wantsCollection(clocks.nanoTime());
        });
        if (collect) {
            long start = clocks.nanoTime();
            gate.heap.collect();
            runLocked(() -> {
                gate.collected(start, clocks.nanoTime());
                review();
            });
        }
    }

    /** Forgets a worker. One that still has a task died of an error in our own code, such as a full heap. */
    void retire(Worker worker) {
        Task orphan = locked(() -> {
            Task task = worker.assigned;
            if (task != null) {
                workers.release(worker, task);
                end(task, Outcome.FAILED, clocks.nanoTime());
            }
            workers.retire(worker);
            review();
            return task;
        });
        if (orphan != null && orphan.future != null) {
            orphan.future.cancel(false);
        }
    }

    /** Tells all threads to end once they have no task, and returns them. */
    List<Thread> close() {
        return locked(() -> {
            List<Thread> threads = new ArrayList<>(workers.all());
            workers.close();
            timekeeper.close().ifPresent(threads::add);
            return threads;
        });
    }

    boolean rpcsAreRecent() {
        return policy.gates.backoff.rpcsAreRecent();
    }

    void noteAllocationMeasured(boolean measured) {
        allocationMeasured = measured;
        if (!measured && policy.groups.stream().anyMatch(group -> group.allocation.isLimited())) {
            allocationUnknown.warn(
                    "This JVM does not measure allocation, so allocation-per-second has no effect", null);
        }
    }

    boolean isAllocationMeasured() {
        return allocationMeasured;
    }
}
