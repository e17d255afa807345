package io.github.rpcresources.executor.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.call.internal.CallStoppedException;
import io.github.rpcresources.call.internal.Checkpoints;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.internal.Task.Outcome;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.Recovery;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that runs the tasks that the dispatcher hands to it.
 *
 * <p>A checkpoint with nothing due reads only the wall clock. Once a millisecond it checks in with the dispatcher. In
 * a task that gives way to RPCs it also offers its core every 100 microseconds: an event loop needs a core before it
 * can announce any RPC, so backing off alone would not protect the tail.
 *
 * <p>No throw ends the thread. One before a turn leaves the task assigned, and one after it leaves the turn to be ended,
 * so the task runs once either way.
 */
public final class Worker extends Thread {
    private static final long CHECK_IN_EVERY_NANOS = 1_000_000;
    private static final long YIELD_EVERY_NANOS = 100_000;

    /** The account stack's mark for a thread that works for nobody, as this one does between turns. */
    private static final int NO_ACCOUNT = 0;

    final WorkerUsage usage = new WorkerUsage();

    /** The task that this worker is to run, is running or is parked in. Guarded by the executor's lock. */
    @Nullable
    Task assigned;

    private final Dispatcher dispatcher;
    private final Ledger ledger;
    private final Clocks clocks;
    private final BooleanSupplier round = this::runWhileThereIsWork;

    private volatile boolean yielding;

    // Touched by this thread only.
    private @Nullable Task current;
    private long checkInAtNanos;
    private long yieldAtNanos;
    private boolean probed;

    // A turn that has run and not yet ended. If ending it fails, the next round takes it from here.
    private @Nullable Task returned;
    private @Nullable Throwable thrown;
    private @Nullable Outcome outcome;

    Worker(Dispatcher dispatcher, Ledger ledger) {
        super(null, null, "worker", 0, false);
        this.dispatcher = dispatcher;
        this.ledger = ledger;
        this.clocks = ledger.clocks();
        this.yieldAtNanos = clocks.nanoTime();
    }

    @Override
    public void run() {
        dispatcher.recovery.repeat(round);
    }

    /** Returns when the worker goes idle, so that it keeps no task's memory alive, and false if it is to end. */
    private boolean runWhileThereIsWork() {
        AccountStack accountStack = ledger.accountStack();
        if (!probed) {
            dispatcher.noteAllocationMeasured(clocks.threadAllocatedBytes() >= 0);
            probed = true;
        }
        if (returned != null) {
            endTurn(returned, accountStack);
            return true;
        }
        Task task = dispatcher.awaitTask(this);
        if (task == null) {
            return false;
        }
        while (task != null) {
            runTurn(task, accountStack);
            task = endTurn(task, accountStack);
        }
        return true;
    }

    private void runTurn(Task task, AccountStack accountStack) {
        long now = clocks.nanoTime();
        if (!task.begun) {
            task.begun = true;
            task.runQueue.group.waitNanos.record(now - task.submittedNanos);
        }
        yieldIfDue(task, now);
        checkInAtNanos = now + CHECK_IN_EVERY_NANOS;
        accountStack.exit(NO_ACCOUNT); // An attempt that failed may have entered already.
        accountStack.enter(task.account);
        accountStack.setGroup(task.runQueue.group.name);
        usage.open(accountStack);
        current = task;
        try {
            accountStack.runFor(task.origin, task.decorated);
        } catch (Throwable t) {
            thrown = t;
        }
        current = null;
        returned = task;
    }

    @CanIgnoreReturnValue
    private @Nullable Task endTurn(Task task, AccountStack accountStack) {
        if (outcome == null) {
            outcome = conclude(task, thrown);
        }
        accountStack.exit(NO_ACCOUNT);
        accountStack.setGroup(null);
        return dispatcher.endTurn(this, task, outcome);
    }

    /** Called on this thread, under the lock, in the same step that ends the turn. */
    void forgetTurn() {
        usage.close();
        returned = null;
        thrown = null;
        outcome = null;
    }

    private static Outcome conclude(Task task, @Nullable Throwable thrown) {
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
            Recovery.reportUncaught(thrown);
        }
        return outcome;
    }

    private static Outcome outcomeOf(Task task, @Nullable Throwable failure) {
        boolean obeyedStop = failure instanceof CancellationException || failure instanceof InterruptedException;
        if ((task.future != null && task.future.isCancelled())
                || (task.stopped && obeyedStop)
                || CallStoppedException.caused(failure)) {
            return Outcome.CANCELLED;
        }
        return failure == null ? Outcome.COMPLETED : Outcome.FAILED;
    }

    /** Does the work of {@code Tasks.checkpoint()}, on any thread. */
    public static void checkpoint() {
        if (Thread.currentThread() instanceof Worker worker && worker.current != null) {
            worker.checkIn(worker.current);
        }
        stopWithTheCall();
    }

    /** Throws if this thread's work is to stop with its call. For a task, the log says so: nobody may be left to look. */
    static void stopWithTheCall() {
        try {
            Checkpoints.pass();
        } catch (CallStoppedException stop) {
            if (Thread.currentThread() instanceof Worker worker && worker.current != null) {
                worker.dispatcher.stops.note(worker.current.runQueue.group.name, stop);
            }
            throw stop;
        }
    }

    private void checkIn(Task task) {
        throwIfCancelled(task);
        if (isTurnOver(task)) {
            ledger.accountStack().settle();
            dispatcher.checkIn(this, task);
            checkInAtNanos = clocks.nanoTime() + CHECK_IN_EVERY_NANOS;
            throwIfCancelled(task);
        }
    }

    /** Returns whether this thread sleeps or waits for a signal in the app's code. Any thread may ask. */
    boolean isParked() {
        Thread.State state = getState();
        return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) && !isBeingWoken();
    }

    /** Any thread may ask. A thread that waits for a socket or a file is runnable too, but in native code. */
    boolean wantsACore() {
        if (getState() != Thread.State.RUNNABLE) {
            return isBeingWoken();
        }
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(getId());
        return yielding || info == null || !info.isInNative();
    }

    /** For a worker that has been given its turn. */
    private boolean isBeingWoken() {
        return LockSupport.getBlocker(this) instanceof Dispatcher;
    }

    boolean worksFor(Dispatcher other) {
        return dispatcher.equals(other);
    }

    /** See {@link Dispatcher#beginWait}. {@link #endWait} must follow. */
    void beginWait(List<Task> others) {
        if (current != null) {
            ledger.accountStack().settle();
            dispatcher.beginWait(this, current, others);
        }
    }

    /** See {@link Dispatcher#beginWaitForSubmissions}. {@link #endWait} must follow. */
    void beginWaitForSubmissions(Future<?> future) {
        if (current != null) {
            ledger.accountStack().settle();
            dispatcher.beginWaitForSubmissions(this, current, future);
        }
    }

    void endWait() {
        if (current != null) {
            dispatcher.endWait(current);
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
            if (dispatcher.rpcsAreRecent() && !task.isAwaited()) {
                yielding = true;
                Thread.yield();
                yielding = false;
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
