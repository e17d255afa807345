package io.github.rpcresources.executor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.internal.Task.Outcome;
import io.github.rpcresources.executor.internal.Task.State;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.Recovery;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the policy's decisions on threads.
 *
 * <p>One lock guards the policy, the tasks and the workers. Whoever changes something under it calls {@link #dispatch}
 * before letting go, which hands out every task that may run and sets the alarm for those that may not. Threads wait
 * outside it, and look again under it, so they can be woken before the change that they wait for. None of the app's
 * code runs under the lock.
 *
 * <p>Each change does whatever can fail first, so an {@code Error} leaves every task where it was. A dispatch that
 * fails is made again by the alarm, and by the sampler if not even the timer's thread can start.
 */
final class Dispatcher {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.MINUTES.toNanos(1);

    static {
        // A class that meets a full heap as it initialises is lost for good, so these do not wait for the first task.
        var unused =
                List.of(State.NEW, Outcome.COMPLETED, Thread.State.NEW, WaitGraph.Need.CERTAIN, new Stillness(0, 0));
    }

    final SchedulingPolicy policy;
    final Workers workers;
    final WorkerWatch watch;
    final Clocks clocks;
    final Recovery recovery = new Recovery(
            PriorityExecutor.class,
            "The executor was interrupted by a failure. Its tasks are kept, and it will try again");

    final StopLog stops;

    private final Ledger ledger;
    private final Object lock;
    private final int queueCapacity;
    private final Executor pool;
    private final Alarm alarm;

    /** Made beforehand, since the alarm must work on a full heap. */
    private final Runnable collection = this::collect;

    private final WarnOnce allocationUnknown = new WarnOnce(PriorityExecutor.class);
    private volatile boolean allocationMeasured = true;

    @GuardedBy("lock")
    private boolean closed;

    @GuardedBy("lock")
    private boolean collecting;

    Dispatcher(SchedulingPolicy policy, int queueCapacity, Ledger ledger, AlarmTimer timer, Executor pool) {
        this.policy = policy;
        this.lock = policy.lock;
        this.queueCapacity = queueCapacity;
        this.ledger = ledger;
        this.clocks = ledger.clocks();
        this.stops = new StopLog(clocks);
        this.workers = new Workers(lock, () -> new Worker(this, ledger));
        this.watch = new WorkerWatch(policy, clocks);
        this.pool = pool;
        this.alarm = timer.newAlarm(this::onAlarm);
    }

    /** Returns what the action gives under the lock. */
    <T extends @Nullable Object> T locked(Supplier<T> action) {
        synchronized (lock) {
            return action.get();
        }
    }

    void runLocked(Runnable action) {
        synchronized (lock) {
            action.run();
        }
    }

    void submit(Task task) {
        GroupState group = task.runQueue.group;
        int depth;
        String refusal;
        synchronized (lock) {
            depth = group.queued + group.started;
            refusal = group.refusal(task, queueCapacity);
            if (refusal == null) {
                long now = clocks.nanoTime();
                Task submitter = callingTask();
                if (submitter != null) {
                    policy.waiters.noteAtWork(submitter);
                    Submissions.adopt(submitter, task);
                    watch.noteChildSubmitted(now);
                }
                policy.add(task, now);
                dispatch(null, now);
            } else {
                group.stats.rejected++;
            }
        }
        group.depth.record(depth);
        if (refusal != null) {
            throw new RejectedExecutionException("Task group \"" + group.name + "\" " + refusal);
        }
    }

    /** Returns the call or task that this thread works for, if any. */
    @Nullable
    Origin callingOrigin() {
        return ledger.accountStack().origin();
    }

    private @Nullable Task callingTask() {
        return Thread.currentThread() instanceof Worker worker && worker.worksFor(this) ? worker.assigned : null;
    }

    /** Does not throw. {@code caller} is a worker that has just come free: it is warm, and need not be woken. */
    private void dispatch(@Nullable Worker caller, long now) {
        try {
            for (Task task = policy.next(now); task != null; task = policy.next(now)) {
                Worker worker = workerFor(task, caller);
                if (worker != Thread.currentThread()) {
                    LockSupport.unpark(worker);
                }
                policy.run(task, now);
                task.worker = worker;
                worker.assigned = task;
            }
            long delay = Math.min(policy.reviewInNanos(), watch.lookInNanos(now));
            if (delay != Throttles.NEVER) {
                alarm.ringWithin(delay);
            }
        } catch (Throwable failure) {
            tryAgainSoon(failure);
        }
    }

    private Worker workerFor(Task task, @Nullable Worker caller) {
        if (task.worker != null) {
            return task.worker;
        }
        return caller != null && caller.assigned == null ? caller : workers.idleOrNew();
    }

    private void tryAgainSoon(Throwable failure) {
        try {
            alarm.ringWithin(Recovery.PAUSE_NANOS);
        } catch (Throwable leftToTheSampler) {
            // The caller has made its change, and a throw would tell it otherwise.
        }
        recovery.note(failure);
    }

    /** Like {@link #dispatch}, and brings the reasons for holding groups up to date even if no worker is free. */
    void review() {
        assert Thread.holdsLock(lock);
        try {
            long now = clocks.nanoTime();
            policy.review(now);
            dispatch(null, now);
        } catch (Throwable failure) {
            tryAgainSoon(failure);
        }
    }

    /** Returns the calling worker's next task, or null if the worker is to end. */
    @Nullable
    Task awaitTask(Worker worker) {
        long deadline = System.nanoTime() + KEEP_ALIVE_NANOS;
        while (true) {
            long left = deadline - System.nanoTime();
            synchronized (lock) {
                Task task = takeUp(worker);
                if (task != null) {
                    return task;
                }
                if (closed || left <= 0) {
                    workers.retire(worker);
                    return null;
                }
            }
            LockSupport.parkNanos(this, left);
        }
    }

    /**
     * Ends the turn of a task that has returned, and gives the worker's next task if there is one already.
     */
    @Nullable
    Task endTurn(Worker worker, Task task, Outcome outcome) {
        policy.waiters.futures.dropFinished();
        synchronized (lock) {
            long now = clocks.nanoTime();
            worker.usage.charge(policy, task, now);
            if (task.hasMoreSteps()) {
                policy.suspend(task, now);
            } else {
                // A resumable task can be cancelled after its last turn has found it unfinished.
                boolean cancelled = task.command instanceof ResumableFuture resumable && resumable.isCancelled();
                end(task, cancelled ? Outcome.CANCELLED : outcome, now);
            }
            task.worker = null;
            worker.assigned = null;
            worker.forgetTurn();
            dispatch(worker, now);
            return takeUp(worker);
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
        synchronized (lock) {
            long now = clocks.nanoTime();
            worker.usage.charge(policy, task, now);
            policy.park(task, now);
            dispatch(null, now);
        }
        while (staysParked(worker, task)) {
            // Timed, because a future that the app made itself does not say when it is cancelled.
            LockSupport.parkNanos(this, SchedulingPolicy.STALL_NANOS);
        }
    }

    private boolean staysParked(Worker worker, Task task) {
        synchronized (lock) {
            if (task.state == State.PARKED && (task.isCancelled() || worker.isInterrupted())) {
                policy.resumeAnyway(task, clocks.nanoTime());
                review();
            }
            return task.state == State.PARKED;
        }
    }

    /** Frees the place of a task that is about to wait for a future, which its submissions will complete. */
    void beginWaitForSubmissions(Worker worker, Task task, Future<?> future) {
        policy.waiters.futures.add(task, future);
        policy.waiters.futures.dropFinished();
        synchronized (lock) {
            if (task.state != State.WAITING && task.submissions != null && policy.waiters.hasRoom()) {
                startWaiting(worker, task, null, true);
            }
        }
    }

    /**
     * Frees the place of a task that is about to wait until one of the others, all of one run queue, has ended. If it has
     * announced a wait for its submissions, that goes on afterwards.
     */
    void beginWait(Worker worker, Task task, List<Task> others) {
        policy.waiters.futures.dropFinished();
        synchronized (lock) {
            if (!canWaitFor(others)) {
                return;
            }
            if (task.state == State.WAITING || policy.waiters.hasRoom()) {
                startWaiting(worker, task, others, task.awaitsAFuture);
            } else if (others.stream().allMatch(other -> other.state == State.QUEUED)) {
                throw new RejectedExecutionException("A task of group \"" + task.runQueue.group.name
                        + "\" cannot wait for one that has not started: " + policy.waiters.capacity
                        + " tasks are waiting for others already, each on a thread. Nest the waits less deeply");
            }
        }
    }

    private void startWaiting(Worker worker, Task task, @Nullable List<Task> others, boolean awaitsAFuture) {
        long now = clocks.nanoTime();
        worker.usage.charge(policy, task, now);
        policy.waiters.beginWait(task, others, awaitsAFuture);
        dispatch(null, now);
    }

    private boolean canWaitFor(List<Task> others) {
        return policy.has(others.get(0).runQueue.group)
                && others.stream().noneMatch(other -> other.state == State.ENDED);
    }

    void endWait(Task task) {
        synchronized (lock) {
            policy.waiters.endWait(task, clocks.nanoTime());
        }
        policy.waiters.futures.remove(task);
    }

    /** Acts on the cancelling of a task's future: wakes the task if it is parked, and ends it if it has no thread. */
    void cancelled(Task task) {
        synchronized (lock) {
            if (task.state == State.PARKED) {
                LockSupport.unpark(task.worker);
            } else if (task.state == State.QUEUED || task.state == State.SUSPENDED) {
                end(task, Outcome.CANCELLED, clocks.nanoTime());
                review();
            }
        }
    }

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
                if (task != null && task.state.isInTurn() && worker.usage.hasNews()) {
                    worker.usage.charge(policy, task, now);
                }
            }
            policy.noteCores(clocks.availableCores(), now);
            policy.throttles.giveWay.update(now);
            watch.look(workers.all(), now);
            review();
        });
    }

    private void onAlarm() {
        synchronized (lock) {
            watch.look(workers.all(), clocks.nanoTime());
            review();
            if (collecting || !policy.throttles.heap.wantsCollection(clocks.nanoTime())) {
                return;
            }
            collecting = true;
        }
        pool.execute(collection); // A concurrent collector keeps its caller for seconds, while calls go on timing out.
    }

    private void collect() {
        HeapThrottle throttle = policy.throttles.heap;
        try {
            long start = clocks.nanoTime();
            throttle.heap.collect();
            synchronized (lock) {
                throttle.collected(start, clocks.nanoTime());
                review();
            }
        } catch (Throwable failure) {
            tryAgainSoon(failure);
        } finally {
            synchronized (lock) {
                collecting = false;
            }
        }
    }

    /** Tells all workers to end once they have no task, and returns them. */
    List<Thread> close() {
        synchronized (lock) {
            closed = true;
            List<Thread> threads = new ArrayList<>(workers.all());
            threads.forEach(LockSupport::unpark);
            alarm.cancel();
            return threads;
        }
    }

    boolean rpcsAreRecent() {
        return policy.throttles.giveWay.rpcsAreRecent();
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
