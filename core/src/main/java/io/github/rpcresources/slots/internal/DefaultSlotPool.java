package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.slots.internal.limit.AdaptiveLimit;
import io.github.rpcresources.slots.internal.limit.Limit;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One pool of slots: the way in and out for every {@link Ticket}.
 *
 * <p>While a slot is free, nobody waits and no fair shares are being charged, acquiring and releasing touch only atomic
 * counts. Everything else happens in the {@link QueueController}, which a method that has no limit never enters.
 */
public final class DefaultSlotPool implements SlotPool {
    private final String name;
    private final Occupancy occupancy = new Occupancy();
    private final PoolStats stats;
    private final PoolSettings declared;
    private final Clocks clocks;
    private final Executor stages;
    private final QueueController controller;
    private final LingeringTickets lingering;
    private final Workload appWorkload = new Workload(null);

    /**
     * Whether the settings give the pool a limit. It is all that a call needs to know of them while there is none. Written
     * under the controller's lock.
     */
    private volatile boolean limited;

    DefaultSlotPool(
            String name,
            PoolSettings settings,
            SlidingWindows windows,
            Clocks clocks,
            AlarmTimer timer,
            Executor stages) {
        this.name = name;
        this.stats = new PoolStats(name, occupancy, this::regime, windows);
        this.declared = settings;
        this.limited = settings.limited();
        this.clocks = clocks;
        this.stages = stages;
        this.controller =
                new QueueController(new PoolRegime(settings, newLimit(settings)), occupancy, stats, clocks, timer);
        this.lingering = new LingeringTickets(clocks, timer);
    }

    /**
     * Puts other settings in force, and serves the waiters for whom these or the method limits now have controller. Nobody
     * loses a slot, or a place in the queue. An adaptive limit starts afresh only if {@code enforce} changes.
     */
    public void reconfigure(PoolSettings settings) {
        controller.reconfigure(old -> {
            boolean staysAdaptive = settings.adaptive()
                    && old.settings().adaptive()
                    && settings.enforce() == old.settings().enforce();
            PoolRegime next = new PoolRegime(settings, staysAdaptive ? old.limit() : newLimit(settings));
            limited = settings.limited();
            return next;
        });
    }

    /** Grants the slots that a change of a {@link MethodLimit} has freed. */
    public void serveWaiters() {
        controller.reconfigure(UnaryOperator.identity());
    }

    private Limit newLimit(PoolSettings settings) {
        return settings.adaptive()
                ? new AdaptiveLimit(name(), clocks, settings.enforce(), occupancy::depth)
                : Limit.fixed(Objects.requireNonNullElse(settings.fixedLimit(), Limit.NONE));
    }

    /** Makes a cap inside this pool's limit, for any number of methods to share. */
    public MethodLimit methodLimit(int limit) {
        return new MethodLimit(limit);
    }

    /** Makes the workload of one method, inside one of this pool's method limits or none. Make it once, and keep it. */
    public Workload workload(@Nullable MethodLimit methodLimit) {
        return new Workload(methodLimit);
    }

    /** Makes the queue for one executor's threads. Make it once, and keep it. */
    public ThreadQueue threadQueue() {
        return new ThreadQueue(this, clocks);
    }

    /** Returns false if every ticket of the method is granted at once, until the settings change. */
    public boolean mayWait(Workload workload) {
        return hasLimit(workload) && settings().enforce();
    }

    /** Returns whether any limit applies to the method, be that only in a dry run. */
    public boolean hasLimit(Workload workload) {
        return limited || workload.methodLimit() != null;
    }

    /**
     * Asks for a slot, once per ticket. A ticket that was finished first takes none, and counts as
     * {@link Ticket.Outcome#QUEUED}: like any finished waiter, it hears nothing more.
     */
    public Ticket.Outcome arrive(Ticket ticket) {
        return arrive(ticket, true);
    }

    /**
     * Like {@link #arrive}, for a call that was told by {@link #mayWait} that it would not wait, and so cannot. It gets
     * a slot whatever the limits are by now.
     */
    public Ticket.Outcome arriveWithoutWaiting(Ticket ticket) {
        ticket.enter(this);
        return grantPastLimits(ticket, true);
    }

    /** Counts an arrival that has no {@linkplain #hasLimit limit}, and so needs no ticket, as in use until {@link #vacate}. */
    public void arriveUnderNoLimit(Workload workload, ThreadWait before) {
        stats.recordWithoutWait(occupancy.take(workload.methodLimit()), before);
    }

    private Ticket.Outcome arrive(Ticket ticket, boolean willWait) {
        ticket.enter(this);
        Workload workload = ticket.workload();
        if (!mayWait(workload)) {
            return grantPastLimits(ticket, willWait);
        }
        PoolRegime regime = regime();
        int depth = ticket.deadlineInNanos() > 0 && !ticket.mayGiveUpThread() ? takeWithoutLock(workload, regime) : -1;
        if (depth < 0 && occupancy.waiting() == 0) {
            // From here on the queue's alarm keeps the limit informed.
            regime.limit().onTime(occupancy.inUse(), clocks.nanoTime());
        }
        return depth < 0 ? controller.arrive(ticket, willWait) : grant(ticket, depth, true);
    }

    /** Returns the depth before, or -1 if the ticket has to go by the queue. */
    private int takeWithoutLock(Workload workload, PoolRegime regime) {
        return controller.needsEveryArrival()
                ? -1
                : occupancy.takeIfNobodyWaits(workload.methodLimit(), regime.slots());
    }

    private Ticket.Outcome grantPastLimits(Ticket ticket, boolean willWait) {
        int depth = occupancy.take(ticket.workload().methodLimit());
        boolean hasLimit = hasLimit(ticket.workload());
        if (hasLimit && !settings().enforce()) {
            stats.countDryRun(ticket, willWait, depth, regime());
        }
        return grant(ticket, depth, hasLimit);
    }

    /** Hands the ticket the slot that was just taken for it. */
    private Ticket.Outcome grant(Ticket ticket, int depth, boolean timed) {
        stats.recordWithoutWait(depth, ticket.threadWait());
        if (ticket.grantAtOnce(timed, timed ? clocks.nanoTime() : 0)) {
            return Ticket.Outcome.GRANTED;
        }
        vacate(ticket.workload());
        return Ticket.Outcome.QUEUED;
    }

    /**
     * Refuses a call that is not yet ready to {@link #arrive}, if overload would shed it now. That spares reading its
     * request. A call that is not refused here holds nothing, and still has to arrive.
     */
    public boolean shedEarly(Workload workload, Priority priority, @Nullable CallerAccount caller) {
        return controller.isShedding() && controller.shed(workload, priority, caller);
    }

    /** Refuses a ticket if it is still waiting, for a transport that has less room for waiters than the queue has. */
    public void refuseWaiting(Ticket ticket, RefusalReason reason) {
        controller.refuseWaiting(ticket, reason);
    }

    /** Gives the turn a slot if one is free and nobody waits. */
    public boolean tryTurn(Turn turn) {
        turn.enter(this);
        PoolRegime regime = regime();
        MethodLimit methodLimit = turn.workload().methodLimit();
        if (!mayWait(turn.workload())) {
            occupancy.take(methodLimit);
        } else if (turn.mayGiveUpThread()) {
            return false;
        } else if (takeWithoutLock(turn.workload(), regime) < 0) {
            regime.limit().onTime(occupancy.inUse(), clocks.nanoTime());
            return controller.tryTurn(turn);
        }
        return turn.grantAtOnce(true, clocks.nanoTime());
    }

    /** Queues a turn. It will be granted, perhaps before this returns. */
    public void awaitTurn(Turn turn) {
        turn.enter(this);
        turn.givesUpThread(true);
        controller.awaitTurn(turn);
    }

    public long heldNanos(Turn turn) {
        return clocks.nanoTime() - turn.grantedAtNanos();
    }

    /** Runs the action after the {@code abandonAfter} time, unless {@link #forget} comes first. */
    public void abandonLater(Ticket ticket, Runnable action) {
        lingering.add(ticket, settings().abandonAfter(), action);
    }

    public void forget(Ticket ticket) {
        lingering.remove(ticket);
    }

    /** Returns the most slots that a method could hold now. */
    public int slotsFor(Workload workload) {
        MethodLimit methodLimit = workload.methodLimit();
        int slots = regime().slots();
        return methodLimit == null ? slots : Math.min(slots, methodLimit.limit());
    }

    /** Counts an admitted stream's callback as in use until {@link #vacate}. Returns whether that passed a limit. */
    @CanIgnoreReturnValue
    public boolean occupy(Workload workload) {
        MethodLimit methodLimit = workload.methodLimit();
        return occupancy.take(methodLimit) >= regime().slots()
                || (methodLimit != null && methodLimit.inUse() > methodLimit.limit());
    }

    /** Ends one {@link #occupy}. If that frees a slot, a waiter is told so on this thread. */
    public void vacate(Workload workload) {
        boolean anyWaiting = occupancy.giveBack(workload.methodLimit());
        if (anyWaiting && (workload.methodLimit() != null || hasRoomForSomeWaiter())) {
            controller.serve();
        }
    }

    /** Learns from a timed run, which had this long until its deadline, just before its slot goes back. */
    void learn(Workload workload, long grantedAtNanos, long cpuNanos, long allowedNanos) {
        long now = clocks.nanoTime();
        long runNanos = Math.max(1, now - grantedAtNanos);
        workload.recordRun(runNanos);
        Limit limit = regime().limit();
        limit.onSample(workload.timesFor(limit), runNanos, cpuNanos, allowedNanos, occupancy.inUse(), now);
    }

    public String name() {
        return name;
    }

    public PoolSettings settings() {
        return regime().settings();
    }

    /** Returns the limit now, or null if there is none. */
    public @Nullable Integer limit() {
        return regime().slotsIfLimited();
    }

    public int inUse() {
        return occupancy.inUse();
    }

    public int waiting() {
        return occupancy.waiting();
    }

    /** Returns whether callers wait for the pool itself, and not just under their method's limit. */
    public boolean isBackedUp() {
        return occupancy.waiting() > 0 && (occupancy.inUse() >= regime().slots() || isShortOfThreads());
    }

    /** Returns whether the threads of some executor are a bottleneck just now. */
    public boolean isShortOfThreads() {
        return occupancy.isShortOfThreads();
    }

    public PoolStats stats() {
        return stats;
    }

    public PoolFigures figures() {
        return stats.figures();
    }

    public SlotPoolSnapshot snapshot() {
        return stats.snapshot();
    }

    PoolRegime regime() {
        return controller.regime();
    }

    Occupancy occupancy() {
        return occupancy;
    }

    QueueController controller() {
        return controller;
    }

    private boolean hasRoomForSomeWaiter() {
        PoolRegime regime = regime();
        return regime.settings().limited()
                && (occupancy.inUse() < regime.slots()
                        || occupancy.critical() < regime.limit().criticalSlots());
    }

    @Override
    public Slot acquire(Priority priority) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        BlockingSlot slot = new BlockingSlot(appWorkload, priority);
        Ticket.Outcome outcome = arrive(slot, true);
        if (outcome == Ticket.Outcome.GRANTED
                || (outcome == Ticket.Outcome.QUEUED
                        && slot.awaitGrant(controller, settings().maxWaitNanos()))) {
            return slot;
        }
        throw new SlotRefusedException(name(), slot.refusal());
    }

    @Override
    public Optional<Slot> tryAcquire(Priority priority) {
        BlockingSlot slot = new BlockingSlot(appWorkload, priority);
        return arrive(slot, false) == Ticket.Outcome.GRANTED ? Optional.of(slot) : Optional.empty();
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> runAsync(
            Priority priority, Supplier<? extends CompletionStage<T>> work) {
        AsyncWork<T> ticket = new AsyncWork<>(name(), appWorkload, priority, work, stages);
        Ticket.Outcome outcome = arrive(ticket, true);
        if (outcome == Ticket.Outcome.GRANTED) {
            ticket.start();
        } else if (outcome == Ticket.Outcome.REFUSED) {
            ticket.fail(ticket.refusal());
        }
        return ticket.result;
    }

    void tick() {
        long now = clocks.nanoTime();
        regime().limit().onTime(occupancy.inUse(), now);
        if (occupancy.waiting() > 0) {
            // The limit may have risen, or the timer's thread may have failed to start.
            controller.serve();
        }
        stats.logRefusalsIfDue(now);
    }

    void close() {
        controller.close();
    }

    /** Returns the settings with which the pool was made. */
    PoolSettings declared() {
        return declared;
    }
}
