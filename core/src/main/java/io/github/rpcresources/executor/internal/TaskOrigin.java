package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.Priority;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Whom a task works for. It has the priority of the call that submitted it for as long as that is open, and so may be
 * waiting for it. Otherwise it has its own.
 *
 * <p>It is a part of that call only while the call, and nobody else, is known to be waiting for it.
 */
final class TaskOrigin implements Origin {
    private final @Nullable Priority own;
    private final @Nullable Origin call;

    /** A thread that waits for the task, and whom it works for. */
    private record WaitingThread(Thread thread, @Nullable Origin origin) {}

    /** The list is replaced under this object's monitor, and never changed. */
    private volatile List<WaitingThread> waiters = List.of();

    private volatile boolean shared;
    private volatile @Nullable StageFamily stages;

    TaskOrigin(@Nullable Priority own, @Nullable Origin call) {
        this.own = own;
        this.call = call;
    }

    @Override
    public @Nullable Priority givenPriority() {
        Origin open = openCall();
        return open == null ? own : open.givenPriority();
    }

    @Override
    public @Nullable Origin call() {
        return call;
    }

    @Override
    public @Nullable Origin openCall() {
        return call == null ? null : call.openCall();
    }

    boolean isOpenCriticalCall() {
        Origin open = openCall();
        return open != null && open.givenPriority() == Priority.CRITICAL;
    }

    synchronized void addWaiter(@Nullable Origin waiter) {
        List<WaitingThread> more = new ArrayList<>(waiters);
        more.add(new WaitingThread(Thread.currentThread(), waiter));
        waiters = more;
    }

    synchronized void removeWaiter(@Nullable Origin waiter) {
        List<WaitingThread> fewer = new ArrayList<>(waiters);
        fewer.remove(new WaitingThread(Thread.currentThread(), waiter));
        waiters = fewer;
    }

    /** Somebody will be told of the task's result without waiting for it. */
    void addListener(@Nullable Origin listener) {
        if (listener == null || listener.call() != call) {
            shared = true;
        }
    }

    void setStages(StageFamily family) {
        stages = family;
    }

    /** Returns whether the result may go to more than the waiting threads and the call's own listeners. */
    private boolean isShared() {
        StageFamily family = stages;
        if (shared || family == null) {
            return shared;
        }
        // A waiter may park or wake while the dependents are counted.
        long parkedBefore = parkedWaiters();
        return family.otherDependents() > Math.min(parkedBefore, parkedWaiters());
    }

    /** Only a waiter that is parked is sure to be among a stage's dependents. */
    private long parkedWaiters() {
        return waiters.stream()
                .filter(waiter -> LockSupport.getBlocker(waiter.thread) != null)
                .count();
    }

    /** The call may wait through other tasks of its own. */
    @Override
    public boolean isPartOfCall() {
        if (waiters.isEmpty()) {
            return false;
        }
        Set<TaskOrigin> seen = new HashSet<>(Set.of(this));
        Deque<TaskOrigin> toFollow = new ArrayDeque<>(seen);
        for (TaskOrigin task = toFollow.poll(); task != null; task = toFollow.poll()) {
            List<WaitingThread> waiting = task.waiters;
            if (waiting.isEmpty() || task.isShared()) {
                return false;
            }
            for (WaitingThread waiter : waiting) {
                Origin origin = waiter.origin;
                if (origin == null || origin.call() != call) {
                    return false;
                }
                if (origin instanceof TaskOrigin other) {
                    if (seen.add(other)) {
                        toFollow.add(other);
                    }
                } else if (!origin.isPartOfCall()) {
                    return false;
                }
            }
        }
        return true;
    }
}
