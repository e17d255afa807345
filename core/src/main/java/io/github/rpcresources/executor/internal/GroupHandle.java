package io.github.rpcresources.executor.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One task group, with its live figures. Any thread may read them; each read takes the executor's lock briefly. */
public final class GroupHandle {
    final GroupLifecycle lifecycle;

    private final GroupState queue;
    private final GroupTotals totals;
    private final Dispatcher dispatcher;
    private final Ledger ledger;
    private final UnaryOperator<Runnable> decorator;
    private final TaskGroup executor;
    private final Rate cores;

    GroupHandle(
            GroupState queue,
            Dispatcher dispatcher,
            Ledger ledger,
            SlidingWindows windows,
            UnaryOperator<Runnable> decorator) {
        this.queue = queue;
        this.totals = queue.totals;
        this.dispatcher = dispatcher;
        this.ledger = ledger;
        this.decorator = decorator;
        this.lifecycle = new GroupLifecycle(queue, dispatcher);
        this.executor = new GroupExecutor(this, null, null);
        this.cores = windows.rate(this::cpuNanos);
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

    /** Returns the group's CPU limit in cores, if it has one. */
    public @Nullable Double cpuLimit() {
        return dispatcher.<@Nullable Double>locked(queue.cpu::limit);
    }

    public int queued() {
        return dispatcher.locked(() -> queue.queued);
    }

    /** Returns how many tasks have started and not ended, paused ones included. */
    public int running() {
        return dispatcher.locked(() -> queue.started);
    }

    public int paused() {
        return dispatcher.locked(() -> queue.paused);
    }

    public long completed() {
        return dispatcher.locked(() -> totals.completed);
    }

    public long failed() {
        return dispatcher.locked(() -> totals.failed);
    }

    public long cancelled() {
        return dispatcher.locked(() -> totals.cancelled);
    }

    public long rejected() {
        return dispatcher.locked(() -> totals.rejected);
    }

    public long overruns() {
        return dispatcher.locked(() -> totals.overruns);
    }

    public long unmeasuredTasks() {
        return dispatcher.locked(() -> totals.unmeasuredTasks);
    }

    /** Returns the measured CPU since startup. */
    public long cpuNanos() {
        return dispatcher.locked(() -> totals.cpuNanos);
    }

    /** Returns the measured CPU of the last minute, in cores. */
    public double cores() {
        return cores.perNano();
    }

    public long allocatedBytes() {
        return dispatcher.locked(() -> totals.allocatedBytes);
    }

    public long reservedBytes() {
        return dispatcher.locked(() -> queue.reservedBytes);
    }

    /** Returns for how long the reason has held the group back since startup. Only one reason counts at a time. */
    public long throttledNanos(ThrottleReason reason) {
        return dispatcher.locked(() -> totals.throttledNanos(reason, dispatcher.clocks.nanoTime()));
    }

    /** Returns for how long the reason has held the group back without a break, which is 0 if it does not now. */
    public long throttledNowNanos(ThrottleReason reason) {
        return dispatcher.locked(() -> totals.throttledNowNanos(reason, dispatcher.clocks.nanoTime()));
    }

    /** Returns for how long the limit has kept tasks queued while none that holds its room could be seen to go on. */
    public long stuckNanos(ThrottleReason limit) {
        return dispatcher.locked(() ->
                Math.min(throttledNowNanos(limit), dispatcher.watch.blockedNanos(queue, dispatcher.workers.all())));
    }

    /** Returns the histogram of the queued and running tasks that each submission found. */
    public StripedHistogram depth() {
        return queue.depth;
    }

    /** Returns the histogram of the nanoseconds from submission to start. */
    public StripedHistogram waitNanos() {
        return queue.waitNanos;
    }

    ExecutorSnapshot.Group snapshot() {
        Distribution depth = queue.depth.lastMinute();
        Distribution waitMicros = queue.waitNanos.lastMinuteMicros();
        double recentCores = cores();
        return dispatcher.locked(() -> snapshot(depth, waitMicros, recentCores));
    }

    private ExecutorSnapshot.Group snapshot(Distribution depth, Distribution waitMicros, double recentCores) {
        long now = dispatcher.clocks.nanoTime();
        Map<String, Double> heldSeconds = new LinkedHashMap<>();
        long allHeldNanos = 0;
        for (ThrottleReason reason : ThrottleReason.values()) {
            long nanos = totals.throttledNanos(reason, now);
            allHeldNanos += nanos;
            if (nanos > 0) {
                heldSeconds.put(reason.label(), Ledger.seconds(nanos));
            }
        }
        ThrottleReason throttledBy = totals.throttledBy();
        boolean cpuKnown = totals.cpuNanos > 0 || totals.unmeasuredTasks == 0;
        return new ExecutorSnapshot.Group(
                queue.name,
                queue.settings.priority(),
                queue.queued,
                queue.started,
                queue.paused,
                totals.completed,
                totals.failed,
                totals.cancelled,
                totals.rejected,
                totals.overruns,
                totals.unmeasuredTasks,
                cpuLimit(),
                cpuKnown ? Ledger.seconds(totals.cpuNanos) : null,
                cpuKnown ? recentCores : null,
                Ledger.seconds(allHeldNanos),
                heldSeconds,
                throttledBy == null ? null : throttledBy.label(),
                queue.memoryLimit == Long.MAX_VALUE ? null : queue.memoryLimit,
                queue.reservedBytes,
                dispatcher.isAllocationMeasured() ? totals.allocatedBytes : null,
                depth,
                waitMicros);
    }
}
