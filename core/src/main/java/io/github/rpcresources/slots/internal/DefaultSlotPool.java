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
import io.github.rpcresources.slots.internal.limit.Allowance;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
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
    private final Function<Cause, Wait> waits;
    private final QueueController controller;
    private final LingeringTickets lingering;
    private final AdaptiveLimit adaptive;
    private final Workload appWorkload;

    /**
     * Whether the settings give the pool a limit. It is all that a call needs to know of them while there is none. Written
     * under the controller's lock.
     */
    private volatile boolean limited;

    /** The highest priority that any ticket has had. A lost race is made good by the next such ticket. */
    private volatile Priority highestPriority = Priority.BACKGROUND;

    DefaultSlotPool(
            String name,
            PoolSettings settings,
            SlidingWindows windows,
            Clocks clocks,
            AlarmTimer timer,
            Executor stages,
            Function<Cause, Wait> waits) {
        this.waits = waits;
        this.name = name;
        this.stats = new PoolStats(name, occupancy, this::regime, windows);
        this.declared = settings;
        this.limited = settings.limited();
        this.clocks = clocks;
        this.stages = stages;
        this.adaptive = new AdaptiveLimit(name, clocks);
        this.appWorkload = workload(name, null);
        this.controller = new QueueController(regimeOf(settings), occupancy, stats, clocks, timer);
        this.lingering = new LingeringTickets(clocks, timer);
    }

    /**
     * Puts other settings in force, and serves the waiters for whom these or the method limits now have room. Nobody loses
     * a slot, or a place in the queue.
     */
    public void reconfigure(PoolSettings settings) {
        controller.reconfigure(old -> {
            limited = settings.limited();
            return regimeOf(settings);
        });
    }

    /** Grants the slots that a change of a {@link MethodLimit} has freed. */
    public void serveWaiters() {
        controller.reconfigure(UnaryOperator.identity());
    }

    private PoolRegime regimeOf(PoolSettings settings) {
        adaptive.configure(settings.adaptive(), settings.enforce(), settings.fairShare(), settings.maxWaitNanos());
        return new PoolRegime(settings, adaptive);
    }

    /** Makes a cap inside this pool's limit, for any number of methods to share. */
    public MethodLimit methodLimit(int limit) {
        return new MethodLimit(limit);
    }

    /** Makes the workload of one method, inside one of this pool's method limits or none. Make it once, and keep it. */
    public Workload workload(String method, @Nullable MethodLimit methodLimit) {
        return new Workload(methodLimit, adaptive.newAllowance(method));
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
        int depth = ticket.deadlineInNanos() > 0 && !ticket.mayGiveUpThread() ? takeWithoutLock(ticket) : -1;
        if (depth >= 0) {
            return grant(ticket, depth, true);
        }
        keepLimitInformed();
        return controller.arrive(ticket, willWait);
    }

    /** Returns the depth before, or -1 if the ticket has to go by the queue. */
    private int takeWithoutLock(Ticket ticket) {
        return controller.needsEveryArrival() || !ticket.caps().allowanceAdmits(ticket.queuePriority(), false)
                ? -1
                : occupancy.takeIfNobodyWaits(ticket.workload().methodLimit(), regime().slots());
    }

    /** While anybody waits, the queue's alarm does this. */
    private void keepLimitInformed() {
        if (occupancy.waiting() == 0) {
            adaptive.onTime(clocks.nanoTime());
        }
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
    private Ticket.Outcome grant(Ticket ticket, int depth, boolean hasLimit) {
        stats.recordWithoutWait(depth, ticket.threadWait());
        Allowance allowance = ticket.caps().allowance();
        boolean timed = hasLimit && (allowance == null || allowance.wantsTiming());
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

    /** Returns the property whose limit holds such calls back now, if one does. */
    public @Nullable String keyThatHolds(Workload workload) {
        return stats.keyThatHolds(workload.capsUnder(settings()));
    }

    /** Refuses a ticket if it is still waiting, for a transport that has less room for waiters than the queue has. */
    public void refuseWaiting(Ticket ticket, RefusalReason reason) {
        controller.refuseWaiting(ticket, reason);
    }

    /** Gives the turn a slot if one is free and nobody waits. */
    public boolean tryTurn(Turn turn) {
        turn.enter(this);
        if (!mayWait(turn.workload())) {
            occupancy.take(turn.workload().methodLimit());
        } else if (turn.mayGiveUpThread()) {
            return false;
        } else if (takeWithoutLock(turn) < 0) {
            keepLimitInformed();
            return controller.tryTurn(turn);
        }
        return turn.grantAtOnce(true, clocks.nanoTime());
    }

    /** Queues a turn. It will be granted, perhaps before this returns. */
    public void awaitTurn(Turn turn) {
        turn.enter(this);
        turn.countDemand();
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
        PoolRegime regime = regime();
        return workload.capsUnder(regime.settings()).slots(regime.slots());
    }

    /** Counts an admitted stream's callback as in use until {@link #vacate}. Returns whether that passed a limit. */
    @CanIgnoreReturnValue
    public boolean occupy(Workload workload) {
        MethodLimit methodLimit = workload.methodLimit();
        int depth = occupancy.take(methodLimit);
        return depth >= regime().slots()
                || (settings().adaptive() && adaptive.isOverrunBy(depth))
                || (methodLimit != null && methodLimit.inUse() > methodLimit.limit());
    }

    /** Ends one {@link #occupy}. If that frees a slot, a waiter is told so on this thread. */
    public void vacate(Workload workload) {
        boolean anyWaiting = occupancy.giveBack(workload.methodLimit());
        if (anyWaiting && (workload.methodLimit() != null || hasRoomForSomeWaiter())) {
            controller.serve();
        }
    }

    void notePriority(Priority priority) {
        if (priority.compareTo(highestPriority) < 0) {
            highestPriority = priority;
        }
    }

    /** Returns whether some calls of this pool should go ahead of those with this priority. */
    boolean mayHaveBetterClaimThan(Priority priority) {
        return highestPriority.compareTo(priority) < 0 || settings().fairShare();
    }

    long now() {
        return clocks.nanoTime();
    }

    public String name() {
        return name;
    }

    public PoolSettings settings() {
        return regime().settings();
    }

    /** Returns the limit now, or null if there is none. */
    public @Nullable Integer limit() {
        return regime().shownLimit(occupancy.inUse());
    }

    public int inUse() {
        return occupancy.inUse();
    }

    public int waiting() {
        return occupancy.waiting();
    }

    /** Returns whether callers wait for the pool itself, and not just under their method's limit. */
    public boolean isBackedUp() {
        return occupancy.waiting() > 0
                && (occupancy.inUse() >= regime().slots() || adaptive.isLimiting() || isShortOfThreads());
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
        return limited && occupancy.inUse() < regime().slots();
    }

    @Override
    public Slot acquire(Priority priority) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        BlockingSlot slot = new BlockingSlot(appWorkload, priority);
        Ticket.Outcome outcome = arrive(slot, true);
        if (outcome == Ticket.Outcome.GRANTED || (outcome == Ticket.Outcome.QUEUED && await(slot))) {
            return slot;
        }
        throw new SlotRefusedException(name(), slot.refusal());
    }

    private boolean await(BlockingSlot slot) throws InterruptedException {
        Wait wait = beginWait();
        try {
            return slot.awaitGrant(controller, settings().maxWaitNanos());
        } finally {
            wait.end();
        }
    }

    /** The ticket is in the queue by now, and finding the call allocates. */
    private Wait beginWait() {
        try {
            return waits.apply(Cause.of(TimeKind.SLOT, name));
        } catch (OutOfMemoryError full) {
            return Wait.NONE;
        }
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
        } else {
            ticket.endWhenClaimed(beginWait());
        }
        return ticket.result;
    }

    void tick() {
        long now = clocks.nanoTime();
        adaptive.onTime(now);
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
