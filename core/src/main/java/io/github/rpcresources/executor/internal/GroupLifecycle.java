package io.github.rpcresources.executor.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Shuts one group down. Futures are cancelled outside the dispatcher's lock, since that may run the app's code. */
final class GroupLifecycle {
    private static final Logger LOG = System.getLogger(Scheduler.class.getName());

    private final GroupQueue queue;
    private final Dispatcher dispatcher;

    GroupLifecycle(GroupQueue queue, Dispatcher dispatcher) {
        this.queue = queue;
        this.dispatcher = dispatcher;
    }

    void shutdown() {
        dispatcher.runLocked(() -> {
            queue.shutDown = true;
            queue.signalIfTerminated();
        });
    }

    /** Stops the tasks that have started, and returns the others in the order of their submission. */
    List<Runnable> shutdownNow() {
        shutdown();
        List<Task> neverStarted = new ArrayList<>();
        List<Task> started = new ArrayList<>();
        dispatcher.runLocked(() -> {
            long now = dispatcher.clocks.nanoTime();
            for (Lane lane : queue.lanes()) {
                neverStarted.addAll(lane.queued);
                lane.paused.stream().filter(task -> task.worker == null).forEach(started::add);
            }
            for (Worker worker : dispatcher.workers.all()) {
                Task task = worker.assigned;
                if (task != null && queue.equals(task.lane.group)) {
                    started.add(task);
                }
            }
            started.forEach(Task::stop);
            neverStarted.forEach(task -> dispatcher.end(task, Task.Outcome.CANCELLED, now));
            dispatcher.review();
        });
        for (Task task : started) {
            if (task.command instanceof ResumableFuture resumable) {
                resumable.cancel(false);
            }
        }
        return neverStarted.stream()
                .sorted(Comparator.comparingLong(task -> task.sequence))
                .map(task -> task.command)
                .toList();
    }

    /** Like {@link #shutdownNow}, when nobody is there to take the tasks back: cancels them and says so. */
    void abort() {
        int started = dispatcher.locked(() -> queue.started);
        List<Runnable> neverStarted = shutdownNow();
        for (Runnable command : neverStarted) {
            if (command instanceof Future<?> future) {
                future.cancel(false);
            }
        }
        if (started > 0 || !neverStarted.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "Task group \"" + queue.name + "\" did not finish before shutdown: interrupted " + started
                            + " running and cancelled " + neverStarted.size() + " queued tasks");
        }
    }

    boolean isShutdown() {
        return dispatcher.locked(() -> queue.shutDown);
    }

    boolean isTerminated() {
        return dispatcher.locked(queue::isTerminated);
    }

    boolean awaitTermination(long nanos) throws InterruptedException {
        return queue.terminated.await(nanos, TimeUnit.NANOSECONDS);
    }
}
