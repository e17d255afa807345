package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.util.internal.Nanos;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One task group as the executor's owner sees it. Any thread may use it. */
public final class GroupHandle {
    final GroupLifecycle lifecycle;

    private final GroupState queue;
    private final Dispatcher dispatcher;
    private final Ledger ledger;
    private final UnaryOperator<Runnable> decorator;
    private final TaskGroup executor;
    private final Rate cores;
    private final Map<ThrottleReason, Rate> heldNanos = new EnumMap<>(ThrottleReason.class);

    GroupHandle(
            GroupState queue,
            Dispatcher dispatcher,
            Ledger ledger,
            SlidingWindows windows,
            UnaryOperator<Runnable> decorator) {
        this.queue = queue;
        this.dispatcher = dispatcher;
        this.ledger = ledger;
        this.decorator = decorator;
        this.lifecycle = new GroupLifecycle(queue, dispatcher);
        this.executor = new GroupExecutor(this, null, null);
        this.cores = windows.rate(() -> dispatcher.locked(() -> queue.stats.cpuNanos));
        for (ThrottleReason reason : ThrottleReason.values()) {
            heldNanos.put(
                    reason,
                    windows.rate(() ->
                            dispatcher.locked(() -> queue.stats.throttledNanos(reason, dispatcher.clocks.nanoTime()))));
        }
    }

    /** A null priority or reservation is the group's own, as it now stands. */
    void submit(Runnable command, @Nullable Priority priority, @Nullable Long reservation) {
        Account followed = ledger.followed();
        Origin submitter = ledger.accountStack().origin();
        Runnable decorated = requireNonNull(decorator.apply(command), "the task decorator returned null");
        GroupSettings settings = queue.settings;
        Priority given = priority != null ? priority : settings.givenPriority();
        RunQueue runQueue = queue.runQueue(given != null ? given : settings.priority());
        long reservedBytes = reservation != null ? reservation : settings.taskMemory();
        Account payer = followed != null ? followed.forTask() : ledger.tasks();
        var origin = new TaskOrigin(given, submitter == null ? null : submitter.openCall());
        Task task = new Task(runQueue, reservedBytes, payer, origin, command, decorated);
        if (command instanceof TaskFuture<?> future) {
            // Made first: an accepted task must not seem refused.
            var acceptance = new TaskFuture.Acceptance(task, dispatcher);
            dispatcher.submit(task);
            future.acceptedAs(acceptance);
        } else {
            dispatcher.submit(task);
        }
    }

    public TaskGroup executor() {
        return executor;
    }

    public String name() {
        return queue.name;
    }

    public GroupSettings settings() {
        return queue.settings;
    }

    public GroupFigures figures() {
        return queue.stats.figures(dispatcher);
    }

    ExecutorSnapshot.Group snapshot() {
        Map<String, Double> heldSeconds = new LinkedHashMap<>();
        heldNanos.forEach((reason, nanos) -> heldSeconds.put(reason.label(), Nanos.toSeconds(nanos.growth())));
        heldSeconds.values().removeIf(seconds -> seconds == 0);
        return queue.stats.snapshot(dispatcher, cores.perNano(), heldSeconds);
    }
}
