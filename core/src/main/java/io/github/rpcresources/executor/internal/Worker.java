package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.ThreadBiller;
import io.github.rpcresources.executor.internal.Task.Outcome;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * A thread that runs the tasks that the dispatcher hands to it.
 *
 * <p>A checkpoint with nothing due reads only the wall clock. Once a millisecond it checks in with the dispatcher. In
 * a task that gives way to RPCs it also offers its core every 100 microseconds: an event loop needs a core before it
 * can announce any RPC, so backing off alone would not protect the tail.
 */
public final class Worker extends Thread {
    private static final long CHECK_IN_EVERY_NANOS = 1_000_000;
    private static final long YIELD_EVERY_NANOS = 100_000;

    final WorkerUsage usage = new WorkerUsage();
    final Condition wakeUp;

    /** The task that this worker is to run, is running or is parked in. Guarded by the dispatcher's lock. */
    @Nullable
    Task assigned;

    private final Dispatcher dispatcher;
    private final Ledger ledger;
    private final Clocks clocks;

    // Touched by this thread only.
    private @Nullable Task current;
    private long checkInAtNanos;
    private long yieldAtNanos;

    Worker(String name, Dispatcher dispatcher, Ledger ledger, Condition wakeUp) {
        super(null, null, name, 0, false);
        this.dispatcher = dispatcher;
        this.ledger = ledger;
        this.clocks = ledger.clocks();
        this.wakeUp = wakeUp;
        this.yieldAtNanos = clocks.nanoTime();
    }

    @Override
    public void run() {
        try {
            ThreadBiller biller = ledger.biller();
            dispatcher.noteAllocationMeasured(clocks.threadAllocatedBytes() >= 0);
            while (runWhileThereIsWork(biller)) {
                // Each round's tasks are out of reach here, so an idle worker keeps no task's memory alive.
            }
        } finally {
            dispatcher.retire(this);
        }
    }

    private boolean runWhileThereIsWork(ThreadBiller biller) {
        Task task = dispatcher.awaitTask(this);
        if (task == null) {
            return false;
        }
        while (task != null) {
            task = dispatcher.endTurn(this, task, runTurn(task, biller));
        }
        return true;
    }

    private Outcome runTurn(Task task, ThreadBiller biller) {
        long now = clocks.nanoTime();
        if (!task.begun) {
            task.begun = true;
            task.runQueue.group.waitNanos.record(now - task.submittedNanos);
        }
        yieldIfDue(task, now);
        checkInAtNanos = now + CHECK_IN_EVERY_NANOS;
        current = task;
        int mark = biller.enter(task.account);
        usage.open(biller);
        Throwable thrown = null;
        try {
            task.decorated.run();
        } catch (Throwable t) {
            thrown = t;
        }
        current = null;
        Outcome outcome = conclude(task, thrown);
        biller.exit(mark);
        return outcome;
    }

    private Outcome conclude(Task task, @Nullable Throwable thrown) {
        if (task.command instanceof TaskFuture<?> future) {
            if (future.failIfNotRun(thrown)) {
                return Outcome.FAILED;
            }
            if (thrown == null) {
                return outcomeOf(task, future.failure());
            }
        }
        Outcome outcome = outcomeOf(task, thrown);
        if (thrown != null && outcome == Outcome.FAILED) {
            report(thrown);
        }
        return outcome;
    }

    private static Outcome outcomeOf(Task task, @Nullable Throwable failure) {
        boolean obeyedStop = failure instanceof CancellationException || failure instanceof InterruptedException;
        if ((task.future != null && task.future.isCancelled()) || (task.stopped && obeyedStop)) {
            return Outcome.CANCELLED;
        }
        return failure == null ? Outcome.COMPLETED : Outcome.FAILED;
    }

    /** Reports a failure that no future holds, as a thread pool would, but keeps the thread. */
    private void report(Throwable thrown) {
        try {
            getUncaughtExceptionHandler().uncaughtException(this, thrown);
        } catch (Throwable ignored) {
            // The JVM ignores what a handler throws, too.
        }
    }

    /** Does the work of {@code Tasks.checkpoint()}. Only this thread may call it. */
    public void checkpoint() {
        Task task = current;
        if (task == null) {
            return;
        }
        throwIfCancelled(task);
        if (isTurnOver(task)) {
            ledger.biller().settle();
            dispatcher.checkIn(this, task);
            checkInAtNanos = clocks.nanoTime() + CHECK_IN_EVERY_NANOS;
            throwIfCancelled(task);
        }
    }

    /** Returns whether a resumable task should go back to the dispatcher before its next step. */
    boolean mustLeave(ResumableFuture future) {
        Task task = current;
        return task != null && future.equals(task.command) && isTurnOver(task);
    }

    private boolean isTurnOver(Task task) {
        long now = clocks.nanoTime();
        yieldIfDue(task, now);
        return now - checkInAtNanos >= 0;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only latency depends on it: see the class comment.
    private void yieldIfDue(Task task, long now) {
        if (task.runQueue.givesWay() && now - yieldAtNanos >= 0) {
            if (dispatcher.rpcsAreRecent()) {
                Thread.yield();
            }
            yieldAtNanos = clocks.nanoTime() + YIELD_EVERY_NANOS;
        }
    }

    private void throwIfCancelled(Task task) {
        if (task.isCancelled() || isInterrupted()) {
            throw new CancellationException("a task of group \"" + task.runQueue.group.name + "\" was cancelled");
        }
    }
}
