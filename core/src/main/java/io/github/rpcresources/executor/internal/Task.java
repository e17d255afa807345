package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Account;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One accepted task. Its mutable fields are guarded by the executor's lock, unless they are volatile. */
final class Task extends TaskList.Link {
    /**
     * A task goes from queued to running, between running and the other started states any number of times, and from
     * any to ended. Each state says what a task in it adds to the counts.
     */
    enum State {
        /** Not accepted, or not yet. */
        NEW(0, 0, 0, 0, 0),
        QUEUED(1, 0, 0, 0, 0),
        RUNNING(0, 1, 0, 0, 0),
        /** Paused at a checkpoint, where its worker waits. */
        PARKED(0, 0, 1, 0, 0),
        /** Paused between two steps, with no worker. */
        SUSPENDED(0, 0, 1, 0, 0),
        /** Has said that it waits: for the tasks in {@link Task#waitsFor}, or else for its submissions. */
        WAITING(0, 0, 0, 1, 0),
        /** Was seen to have stopped, for whatever reason, and another thread may stand in for it. */
        BLOCKED(0, 0, 0, 0, 1),
        ENDED(0, 0, 0, 0, 0);

        final int queued;
        final int running;
        final int paused;
        final int waiting;
        final int blocked;
        final int started;

        State(int queued, int running, int paused, int waiting, int blocked) {
            this.queued = queued;
            this.running = running;
            this.paused = paused;
            this.waiting = waiting;
            this.blocked = blocked;
            this.started = running + paused + waiting + blocked;
        }

        /** Returns whether the task's thread is in the app's code, where it goes on without asking. */
        boolean isInTurn() {
            return started > paused;
        }
    }

    /** How a task ended. */
    enum Outcome {
        COMPLETED,
        FAILED,
        CANCELLED
    }

    final RunQueue runQueue;
    final long reservedBytes;
    final Account account;
    final TaskOrigin origin;

    /** What was submitted, and what {@code shutdownNow} hands back. */
    final Runnable command;

    /** The command inside the app's decorator. */
    final Runnable decorated;

    final @Nullable Future<?> future;

    State state = State.NEW;
    long sequence;
    long submittedNanos;
    long chargedUntilNanos;

    /** The time run since the task last let a paused one of its run queue go ahead. */
    long sliceNanos;

    long cpuSinceCheckInNanos;
    boolean overran;
    boolean unmeasured;

    /** Whether the task runs although all workers' places are taken. */
    boolean extra;

    /** Whether it started on a waiter's behalf, and so outside its run queue's number of places. */
    boolean startedForAWaiter;

    /** Whether it started although the heap was over the threshold. */
    boolean startedOnFullHeap;

    /** The nearest unfinished task among the one that submitted it, the one that submitted that, and so on. */
    @Nullable
    Task parent;

    /** How many tasks between this one and its parent have ended. */
    long handOvers;

    /** Null if there are none. */
    @Nullable
    Submissions submissions;

    /** Tasks of one run queue, the first of which to end will end the wait that this task has announced. */
    @Nullable
    List<Task> waitsFor;

    /** Whether the task has announced a wait for a future, which its submissions will complete. */
    boolean awaitsAFuture;

    @Nullable
    Stillness stillness;

    /** Whether a worker has ever taken the task up. Touched by the task's worker only. */
    boolean begun;

    /** The thread that runs the task, or is parked inside it. */
    @Nullable
    Worker worker;

    /** Set by {@code shutdownNow}, which reaches tasks that have no future too. */
    volatile boolean stopped;

    Task(
            RunQueue runQueue,
            long reservedBytes,
            Account account,
            TaskOrigin origin,
            Runnable command,
            Runnable decorated) {
        this.runQueue = runQueue;
        this.reservedBytes = reservedBytes;
        this.account = account;
        this.origin = origin;
        this.command = command;
        this.decorated = decorated;
        this.future = command instanceof Future<?> own ? own : null;
    }

    long stillNanos() {
        return stillness == null ? 0 : stillness.nanos();
    }

    /** Returns whether a critical call may be waiting for the task. Needs no lock. */
    boolean isAwaited() {
        return origin.isOpenCriticalCall();
    }

    /** Returns whether the task's CPU comes out of what RPCs leave over. */
    boolean givesWay() {
        return runQueue.givesWay() && !isAwaited() && !runQueue.holdsUpACriticalCall();
    }

    void stop() {
        stopped = true;
        if (worker != null) {
            worker.interrupt();
        }
    }

    boolean isCancelled() {
        return stopped || (future != null && future.isCancelled());
    }

    /** Returns whether the task has ended a turn with steps still to do. */
    boolean hasMoreSteps() {
        return command instanceof ResumableFuture resumable && !resumable.isDone();
    }
}
