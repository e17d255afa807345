package io.github.rpcresources.executor.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.util.internal.AlarmTimer;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The priority executor as its owner sees it. It has no thread until a task is submitted. */
public final class DefaultPriorityExecutor implements PriorityExecutor {
    private static final Logger LOG = System.getLogger(PriorityExecutor.class.getName());

    /** How long an interrupted task gets to return, after the grace period. */
    private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Dispatcher dispatcher;
    private final Map<String, GroupHandle> groupsByKey = new LinkedHashMap<>();
    private final List<GroupHandle> groups;

    /** The timer wakes tasks that were held back, and {@code pool} runs the garbage collections that are asked for. */
    public DefaultPriorityExecutor(
            ExecutorSettings options,
            Ledger ledger,
            SlidingWindows windows,
            RpcLoad load,
            AlarmTimer timer,
            Executor pool) {
        this(options, ledger, windows, load, timer, pool, new JvmHeap());
    }

    DefaultPriorityExecutor(
            ExecutorSettings options,
            Ledger ledger,
            SlidingWindows windows,
            RpcLoad load,
            AlarmTimer timer,
            Executor pool,
            Heap heap) {
        SchedulingPolicy policy = new SchedulingPolicy(options, ledger.clocks(), windows, load, heap);
        this.dispatcher = new Dispatcher(policy, options.queueCapacity(), ledger, timer, pool);
        for (GroupState queue : policy.groups) {
            groupsByKey.put(
                    GroupSettings.identityOf(queue.name),
                    new GroupHandle(queue, dispatcher, ledger, windows, options.taskDecorator()));
        }
        this.groups = List.copyOf(groupsByKey.values());
    }

    @Override
    public TaskGroup group(String name) {
        GroupHandle group = groupsByKey.get(GroupSettings.identityOf(name));
        if (group == null) {
            String known = groups.isEmpty()
                    ? "None is configured"
                    : "The groups are " + groups.stream().map(GroupHandle::name).collect(Collectors.joining(", "));
            throw new IllegalArgumentException("There is no task group \"" + Names.clean(name) + "\". " + known
                    + ". Add it under rpc-resources.executor.groups, or with ExecutorOptions.group");
        }
        return group.executor();
    }

    /** Returns the groups in the order of their configuration. The list never changes. */
    public List<GroupHandle> groups() {
        return groups;
    }

    public ExecutorSettings settings() {
        return dispatcher.locked(dispatcher.policy::settings);
    }

    /** Returns for how long every worker has been blocked while a task that no limit holds back was queued. */
    public long stalledNanos() {
        return dispatcher.locked(() -> dispatcher.watch.stalledNanos(dispatcher.clocks.nanoTime()));
    }

    /** Takes the CPU limit, the spare threads, the heap wait and each group's settings anew, and starts what may run. */
    public void reconfigure(ExecutorSettings settings) {
        dispatcher.runLocked(() -> {
            dispatcher.policy.reconfigure(settings, dispatcher.clocks.nanoTime());
            dispatcher.review();
        });
    }

    /** Keeps the figures of tasks that never check in current. Call it after {@link Ledger#sample}. */
    public void tick() {
        if (!groups.isEmpty()) {
            dispatcher.tick();
        }
    }

    public void declareMeters(Meters meters) {
        dispatcher.policy.groups.forEach(group -> group.stats.declareMeters(dispatcher, meters));
    }

    public ExecutorSnapshot snapshot() {
        tick();
        List<ExecutorSnapshot.Group> rows =
                groups.stream().map(GroupHandle::snapshot).toList();
        SchedulingPolicy policy = dispatcher.policy;
        return dispatcher.locked(() -> new ExecutorSnapshot(
                policy.threads,
                dispatcher.workers.all().size(),
                policy.throttles.cpu.limit(),
                policy.throttles.giveWay.budget.limit(),
                rows));
    }

    /**
     * Stops taking tasks, and lets accepted ones finish for up to the grace period, with no limit on their rates. Then it
     * interrupts, cancels and logs the rest. No thread is left, unless a task ignores its interrupt.
     *
     * @return whether every task finished within the grace period
     */
    @CanIgnoreReturnValue
    public boolean close(Duration grace) {
        groups.forEach(group -> group.lifecycle.shutdown());
        dispatcher.runLocked(() -> {
            dispatcher.policy.throttles.lift();
            dispatcher.review();
        });
        boolean finished = awaitGroups(Math.max(0, TimeUnit.NANOSECONDS.convert(grace)));
        if (!finished) {
            groups.forEach(group -> group.lifecycle.abort());
        }
        join(dispatcher.close());
        return finished;
    }

    private boolean awaitGroups(long nanos) {
        long deadline = System.nanoTime() + nanos;
        try {
            for (GroupHandle group : groups) {
                if (!group.lifecycle.awaitTermination(deadline - System.nanoTime())) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return groups.stream().allMatch(group -> group.lifecycle.isTerminated());
        }
    }

    private static void join(List<Thread> threads) {
        long deadline = System.nanoTime() + STOP_NANOS;
        threads.remove(Thread.currentThread());
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
                if (thread.isAlive()) {
                    LOG.log(Level.WARNING, thread.getName() + " is still running a task that ignores its interrupt");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
