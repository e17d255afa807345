package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Runs the rules over the parts' figures of the last minute, so a finding goes away once its cause has. A healthy app
 * gets none.
 */
public final class Advisor {
    private static final long OBSERVE_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final EntryLabels labels = new EntryLabels();
    private final Clocks clocks;
    private final SlidingWindows windows;
    private final Batching batching;
    private final CpuRules cpu;
    private final CallerRules callers;
    private final WorkerRules workers;
    private final List<GroupRules> groups;
    private final PoolRules server;
    private final Queue<PoolRules> pools = new ConcurrentLinkedQueue<>();
    private final Queue<StreamRules> streams = new ConcurrentLinkedQueue<>();
    private final DefaultSlotPool serverPool;
    private final Queue<SlotUseRules> slotUses = new ConcurrentLinkedQueue<>();
    private final Queue<BudgetRules> budgets = new ConcurrentLinkedQueue<>();
    private volatile Rate memoryDenials;
    private long watchedMemoryLimit;
    private long observedAtNanos;

    public Advisor(
            Ledger ledger,
            SlotPoolRegistry slots,
            DefaultPriorityExecutor scheduler,
            Batching batching,
            SlidingWindows windows) {
        this.batching = batching;
        this.clocks = ledger.clocks();
        this.windows = windows;
        this.memoryDenials = windows.rate(batching::memoryDenials);
        this.watchedMemoryLimit = batching.memoryLimit();
        this.cpu = new CpuRules(ledger, windows);
        this.callers = new CallerRules(ledger.callers(), slots.server(), windows);
        this.workers = new WorkerRules(scheduler);
        this.groups = scheduler.groups().stream()
                .map(group -> new GroupRules(group, scheduler, windows))
                .toList();
        this.observedAtNanos = clocks.nanoTime();
        this.serverPool = slots.server();
        this.server = new PoolRules(slots.server(), true, labels, windows);
        slots.all()
                .watch(pool ->
                        pools.add(pool == slots.server() ? server : new PoolRules(pool, false, labels, windows)));
    }

    public EntryLabels labels() {
        return labels;
    }

    public void watchMethodLimit(MethodMatch match, MethodLimit methodLimit) {
        server.watchMethodLimit(match, methodLimit);
    }

    /** Watches a served method for work that its slots do not cover, while a limit is meant to hold it back. */
    public void watchSlotUse(MethodStats method, BooleanSupplier limited) {
        slotUses.add(new SlotUseRules(method, limited, serverPool, labels, windows));
    }

    /** Watches a served method for abandoned work, and for calls that go past their budget. */
    public void watchBudget(MethodStats method, Supplier<Budget> budget) {
        budgets.add(new BudgetRules(method, budget, labels, windows));
    }

    /** Watches a served method that streams. */
    public void watchStream(String method, TrafficCounters traffic) {
        streams.add(new StreamRules(method, traffic, batching, labels, windows));
    }

    /** Call it after a change of settings, so that no limit is blamed for what the one before it did. */
    public synchronized void forgetOldLimits() {
        pools.forEach(PoolRules::forgetOldLimits);
        groups.forEach(GroupRules::forgetOldLimits);
        if (watchedMemoryLimit != batching.memoryLimit()) {
            watchedMemoryLimit = batching.memoryLimit();
            memoryDenials = windows.rate(batching::memoryDenials);
        }
    }

    /** Takes the readings that no part keeps for itself. For the sampler only. */
    public void tick() {
        long elapsedNanos = clocks.nanoTime() - observedAtNanos;
        if (elapsedNanos >= OBSERVE_EVERY_NANOS) {
            observedAtNanos += elapsedNanos;
            cpu.observe(elapsedNanos);
            groups.forEach(group -> group.observe(elapsedNanos));
        }
    }

    /** Returns the findings, those about RPCs first. */
    public List<Advice> advise(CpuSnapshot figures) {
        List<Advice> advice = new ArrayList<>();
        Headroom headroom = cpu.headroom();
        pools.forEach(pool -> pool.advise(figures.availableCores(), headroom).ifPresent(advice::add));
        callers.advise().ifPresent(advice::add);
        slotUses.forEach(
                method -> method.advise(figures.availableCores(), headroom).ifPresent(advice::add));
        budgets.forEach(method -> method.advise(advice::add));
        cpu.advise(figures, advice::add);
        streams.forEach(stream -> stream.advise().ifPresent(advice::add));
        if (memoryDenials.growth() > 0) {
            advice.add(StreamRules.memoryLimitReached(batching));
        }

        workers.advise().ifPresent(advice::add);
        groups.forEach(group -> group.advise(headroom, advice::add));
        return advice;
    }
}
