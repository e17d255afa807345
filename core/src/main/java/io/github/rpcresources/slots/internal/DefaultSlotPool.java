package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.metrics.internal.HistogramContents;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.slots.internal.limit.AdaptiveLimit;
import io.github.rpcresources.slots.internal.limit.Limit;
import io.github.rpcresources.util.internal.AlarmTimer;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One pool of slots: the way in and out for every {@link Ticket}.
 *
 * <p>While a slot is free and nobody waits, acquiring and releasing touch only atomic counts. Everything else happens
 * in the {@link QueueController}, which a method that has no limit never enters.
 */
public final class DefaultSlotPool implements SlotPool {
    private final String name;
    private final PoolSettings declared;
    private final Clocks clocks;
    private final Occupancy occupancy = new Occupancy();
    private final PoolStats stats;
    private final QueueController room;
    private final LingeringTickets lingering;
    private final DryRun dryRun = new DryRun();
    private final MethodProfile appProfile = new MethodProfile(null);

    DefaultSlotPool(String name, PoolSettings settings, SlidingWindows windows, Clocks clocks, AlarmTimer timer) {
        this.name = name;
        this.declared = settings;
        this.clocks = clocks;
        this.stats = new PoolStats(name, windows);
        this.room = new QueueController(new PoolRegime(settings, newLimit(settings)), occupancy, stats, clocks, timer);
        this.lingering = new LingeringTickets(clocks, timer);
    }

    /**
     * Puts other settings in force, and serves the waiters for whom these or the method limits now have room. Nobody
     * loses a slot, or a place in the queue. An adaptive limit starts afresh only if {@code enforce} changes.
     */
    public void reconfigure(PoolSettings settings) {
        room.reconfigure(old -> {
            boolean staysAdaptive = settings.adaptive()
                    && old.settings().adaptive()
                    && settings.enforce() == old.settings().enforce();
            return new PoolRegime(settings, staysAdaptive ? old.limit() : newLimit(settings));
        });
    }

    private Limit newLimit(PoolSettings settings) {
        return settings.adaptive()
                ? new AdaptiveLimit(name, clocks, settings.enforce())
                : Limit.fixed(Objects.requireNonNullElse(settings.fixedLimit(), Limit.NONE));
    }

    /** Makes a cap inside this pool's limit, for any number of methods to share. */
    public MethodLimit methodLimit(int limit) {
        return new MethodLimit(limit);
    }

    /** Makes the profile of one method, inside one of this pool's method limits or none. Make it once, and keep it. */
    public MethodProfile profile(@Nullable MethodLimit methodLimit) {
        return new MethodProfile(methodLimit);
    }

    /** Returns false if every ticket of the method is granted at once, until the settings change. */
    public boolean mayWait(MethodProfile profile) {
        return room.regime().mayWait(profile);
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
        return grantPastLimits(ticket, true, room.regime());
    }

    private Ticket.Outcome arrive(Ticket ticket, boolean willWait) {
        ticket.enter(this);
        PoolRegime regime = room.regime();
        MethodProfile profile = ticket.profile();
        if (!regime.mayWait(profile)) {
            return grantPastLimits(ticket, willWait, regime);
        }
        int depth =
                ticket.deadlineInNanos() > 0 ? occupancy.takeIfNobodyWaits(profile.methodLimit(), regime.slots()) : -1;
        if (depth < 0 && occupancy.waiting() == 0) {
            // From here on the queue's alarm keeps the limit informed.
            regime.limit().onTime(occupancy.inUse(), clocks.nanoTime());
        }
        return depth < 0 ? room.arrive(ticket, willWait) : grant(ticket, depth, true);
    }

    private Ticket.Outcome grantPastLimits(Ticket ticket, boolean willWait, PoolRegime regime) {
        int depth = occupancy.take(ticket.profile().methodLimit());
        boolean hasLimit = regime.hasLimit(ticket.profile());
        if (hasLimit && !regime.settings().enforce()) {
            dryRun.judge(ticket, willWait, depth, regime);
        }
        return grant(ticket, depth, hasLimit);
    }

    /** Hands the ticket the slot that was just taken for it. */
    private Ticket.Outcome grant(Ticket ticket, int depth, boolean timed) {
        stats.recordWithoutWait(depth);
        if (ticket.grantAtOnce(timed, timed ? clocks.nanoTime() : 0)) {
            return Ticket.Outcome.GRANTED;
        }
        vacate(ticket.profile());
        return Ticket.Outcome.QUEUED;
    }

    /**
     * Refuses a call that is not yet ready to {@link #arrive}, if overload would shed it now. That spares reading its
     * request. A call that is not refused here leaves no trace, and still has to arrive.
     */
    public boolean shedEarly(MethodProfile profile, Priority priority) {
        return occupancy.waiting() > 0 && room.shed(profile, priority);
    }

    /** Refuses a ticket if it is still waiting, for a transport that has less room for waiters than the queue has. */
    public void refuseWaiting(Ticket ticket, RefusalReason reason) {
        room.refuseWaiting(ticket, reason);
    }

    /** Gives the turn a slot if one is free and nobody waits. */
    public boolean tryTurn(Turn turn) {
        turn.enter(this);
        PoolRegime regime = room.regime();
        MethodLimit methodLimit = turn.profile().methodLimit();
        if (!regime.mayWait(turn.profile())) {
            occupancy.take(methodLimit);
        } else if (occupancy.takeIfNobodyWaits(methodLimit, regime.slots()) < 0) {
            regime.limit().onTime(occupancy.inUse(), clocks.nanoTime());
            return room.tryTurn(turn);
        }
        return turn.grantAtOnce(true, clocks.nanoTime());
    }

    /** Queues a turn. It will be granted, perhaps before this returns. */
    public void awaitTurn(Turn turn) {
        turn.enter(this);
        room.awaitTurn(turn);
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
    public int slotsFor(MethodProfile profile) {
        MethodLimit methodLimit = profile.methodLimit();
        int slots = room.regime().slots();
        return methodLimit == null ? slots : Math.min(slots, methodLimit.limit());
    }

    /** Counts an admitted stream's callback as in use until {@link #vacate}. Returns whether that passed a limit. */
    @CanIgnoreReturnValue
    public boolean occupy(MethodProfile profile) {
        MethodLimit methodLimit = profile.methodLimit();
        return occupancy.take(methodLimit) >= room.regime().slots()
                || (methodLimit != null && methodLimit.inUse() > methodLimit.limit());
    }

    /** Ends one {@link #occupy}. If that frees a slot, a waiter is told so on this thread. */
    public void vacate(MethodProfile profile) {
        boolean anyWaiting = occupancy.giveBack(profile.methodLimit());
        if (anyWaiting && (profile.methodLimit() != null || hasRoomForSomeWaiter())) {
            room.serve();
        }
    }

    /** Takes back the slot of a ticket whose run was timed, and which had this long until its deadline. */
    void release(MethodProfile profile, long grantedAtNanos, long cpuNanos, long allowedNanos) {
        try {
            long now = clocks.nanoTime();
            long runNanos = Math.max(1, now - grantedAtNanos);
            profile.recordRun(runNanos);
            Limit limit = room.regime().limit();
            limit.onSample(profile.timesFor(limit), runNanos, cpuNanos, allowedNanos, occupancy.inUse(), now);
        } finally {
            vacate(profile);
        }
    }

    Occupancy occupancy() {
        return occupancy;
    }

    QueueController room() {
        return room;
    }

    private boolean hasRoomForSomeWaiter() {
        PoolRegime regime = room.regime();
        return regime.settings().limited()
                && (occupancy.inUse() < regime.slots()
                        || occupancy.critical() < regime.limit().criticalSlots());
    }

    @Override
    public Slot acquire(Priority priority) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        BlockingSlot slot = new BlockingSlot(appProfile, priority);
        Ticket.Outcome outcome = arrive(slot, true);
        if (outcome == Ticket.Outcome.GRANTED
                || (outcome == Ticket.Outcome.QUEUED
                        && slot.awaitGrant(room, settings().maxWaitNanos()))) {
            return slot;
        }
        throw new SlotRefusedException(name, slot.refusal());
    }

    @Override
    public Optional<Slot> tryAcquire(Priority priority) {
        BlockingSlot slot = new BlockingSlot(appProfile, priority);
        return arrive(slot, false) == Ticket.Outcome.GRANTED ? Optional.of(slot) : Optional.empty();
    }

    @Override
    public CompletableFuture<Slot> acquireAsync(Priority priority) {
        FutureSlot slot = new FutureSlot(name, appProfile, priority);
        return switch (arrive(slot, true)) {
            case GRANTED -> CompletableFuture.completedFuture(slot);
            case REFUSED -> CompletableFuture.failedFuture(new SlotRefusedException(name, slot.refusal()));
            case QUEUED -> slot.whileQueued();
        };
    }

    void tick() {
        long now = clocks.nanoTime();
        room.regime().limit().onTime(occupancy.inUse(), now);
        if (occupancy.waiting() > 0) {
            // The limit may have risen, or the timer's thread may have failed to start.
            room.serve();
        }
        stats.logRefusalsIfDue(now);
    }

    void close() {
        room.close();
    }

    /** Returns the settings with which the pool was made. */
    PoolSettings declared() {
        return declared;
    }

    public PoolSettings settings() {
        return room.regime().settings();
    }

    public String name() {
        return name;
    }

    public boolean isAdaptive() {
        return settings().adaptive();
    }

    public boolean enforces() {
        return settings().enforce();
    }

    /** Returns the limit now, or null if there is none. */
    public @Nullable Integer limit() {
        return room.regime().slotsIfLimited();
    }

    /** Returns why an adaptive limit is what it is, in words, or null for any other. */
    public @Nullable String limitReason() {
        return room.regime().limit().reason();
    }

    public int inUse() {
        return occupancy.inUse();
    }

    public int waiting() {
        return occupancy.waiting();
    }

    /** Returns whether callers wait for the pool itself, and not just under their method's limit. */
    public boolean isBackedUp() {
        return occupancy.waiting() > 0 && occupancy.inUse() >= room.regime().slots();
    }

    /** Returns the arrivals since startup. This adds up the depth histogram, to spare each acquire a counter. */
    public long arrivals() {
        return stats.depth().total().count();
    }

    public long waited() {
        return stats.waited();
    }

    public long rejected() {
        return stats.rejected();
    }

    public long rejected(RefusalReason reason) {
        return stats.rejected(reason);
    }

    /** Returns the arrivals that found every slot taken under a limit that may refuse, while limits are enforced. */
    public long foundFull() {
        return stats.foundFull();
    }

    public long wouldWait() {
        return dryRun.wouldWait();
    }

    public long wouldReject() {
        return dryRun.wouldReject();
    }

    public StripedHistogram depth() {
        return stats.depth();
    }

    public StripedHistogram waitNanos() {
        return stats.waitNanos();
    }

    /** Returns the fixed edges of the depth buckets: 0 to 8, then 12, 16, 24, 32 and so on to 4096. */
    public static long[] depthEdges() {
        return LongStream.concat(
                        LongStream.rangeClosed(0, 8),
                        LongStream.rangeClosed(2, 10).flatMap(shift -> LongStream.of(3L << shift, 4L << shift)))
                .toArray();
    }

    public SlotPoolSnapshot snapshot() {
        PoolRegime regime = room.regime();
        boolean enforce = regime.settings().enforce();
        // Arrivals are read last, so that no share of them comes out above 1.
        Map<RefusalReason, Long> byReason = stats.rejectedByReason();
        long waited = waited();
        Long wouldWait = enforce ? null : wouldWait();
        Long wouldReject = enforce ? null : wouldReject();
        HistogramContents depths = depth().total();
        return new SlotPoolSnapshot(
                name,
                regime.settings().mode(),
                regime.slotsIfLimited(),
                inUse(),
                waiting(),
                depths.count(),
                waited,
                byReason.values().stream().mapToLong(Long::longValue).sum(),
                byReason,
                wouldWait,
                wouldReject,
                depth().lastMinute(),
                depths.buckets(depthEdges()),
                waitNanos().lastMinuteMicros(),
                regime.limit().reason());
    }
}
