package io.github.rpcresources.executor.internal;

import io.github.rpcresources.executor.PriorityExecutor;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shuts one group down. Futures are cancelled outside the executor's lock, since that may run the app's code. */
final class GroupLifecycle {
    private static final Logger LOG = System.getLogger(PriorityExecutor.class.getName());

    private final GroupState group;
    private final Dispatcher dispatcher;

    GroupLifecycle(GroupState group, Dispatcher dispatcher) {
        this.group = group;
        this.dispatcher = dispatcher;
    }

    void shutdown() {
        dispatcher.runLocked(() -> {
            group.shutDown = true;
            group.signalIfTerminated();
        });
    }

    /** Stops the tasks that have started, and returns the others in the order of their submission. */
    List<Runnable> shutdownNow() {
        Unfinished unfinished = dispatcher.locked(this::stopAll);
        // One that is between steps has no thread to interrupt.
        cancel(unfinished.started().stream().filter(task -> task.command instanceof ResumableFuture));
        return unfinished.queued().stream().map(task -> task.command).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Like {@link #shutdownNow}, when nobody is there to take the tasks back: cancels them all and says so. */
    void abort() {
        Unfinished unfinished = dispatcher.locked(this::stopAll);
        cancel(unfinished.started().stream());
        cancel(unfinished.queued().stream());
        int started = unfinished.started().size();
        int queued = unfinished.queued().size();
        if (started + queued > 0) {
            LOG.log(
                    Level.WARNING,
                    "Task group \"" + group.name + "\" did not finish before shutdown: interrupted " + started
                            + " running and cancelled " + queued + " queued tasks");
        }
    }

    private Unfinished stopAll() {
        shutdown();
        List<Task> queued = new ArrayList<>();
        List<Task> started = new ArrayList<>();
        for (RunQueue runQueue : group.runQueues()) {
            runQueue.queued.forEach(queued::add);
            runQueue.paused.stream()
                    .filter(task -> task.state == Task.State.SUSPENDED)
                    .forEach(started::add);
        }
        for (Worker worker : dispatcher.workers.all()) {
            Task task = worker.assigned;
            if (task != null && group.equals(task.runQueue.group)) {
                started.add(task);
            }
        }
        queued.sort(Comparator.comparingLong(task -> task.sequence));

        long now = dispatcher.clocks.nanoTime();
        queued.forEach(task -> dispatcher.end(task, Task.Outcome.CANCELLED, now));
        started.forEach(Task::stop);
        dispatcher.review();
        return new Unfinished(queued, started);
    }

    private static void cancel(Stream<Task> tasks) {
        tasks.map(task -> task.future).filter(Objects::nonNull).forEach(future -> future.cancel(false));
    }

    boolean isShutdown() {
        return dispatcher.locked(() -> group.shutDown);
    }

    boolean isTerminated() {
        return dispatcher.locked(group::isTerminated);
    }

    boolean awaitTermination(long nanos) throws InterruptedException {
        return group.terminated.await(nanos, TimeUnit.NANOSECONDS);
    }

    private record Unfinished(List<Task> queued, List<Task> started) {}
}
