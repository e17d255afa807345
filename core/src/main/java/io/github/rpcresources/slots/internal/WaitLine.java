package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.limit.Allowance;
import org.jspecify.annotations.Nullable;

/** The waiters of one priority under the same {@link Caps}, and what overload does to them. Guarded by the {@link QueueController}. */
final class WaitLine extends FairLine<Waiter> {
    /**
     * Even an overloaded line keeps a few waiters for a caller, so that a freed slot does not idle or go to another. Those
     * are the caller's <em>standby</em>.
     */
    private static final int MIN_STANDBY = 4;

    /** An overloaded line keeps this many callers' standby. Past that, the heaviest have none. */
    private static final int STANDBYS = 2;

    private final Priority priority;
    private final Caps caps;
    private final boolean ofLongCalls;
    private final OverloadDetector overload;
    private long servedAtNumber;

    WaitLine(Priority priority, Caps caps, Share first, long now) {
        this.overload = new OverloadDetector(now);
        this.priority = priority;
        this.caps = caps;
        this.ofLongCalls = LastSlot.isLong(first);
    }

    /** Calls that may have to leave the {@link LastSlot} wait apart, so that they hold up no others. */
    boolean isFor(Caps theirCaps, Priority theirPriority, Share share) {
        return priority == theirPriority && caps.equals(theirCaps) && ofLongCalls == LastSlot.isLong(share);
    }

    Caps caps() {
        return caps;
    }

    Priority priority() {
        return priority;
    }

    @Nullable
    MethodLimit methodLimit() {
        return caps.methodLimit();
    }

    OverloadDetector overload() {
        return overload;
    }

    /** Counts a grant, given the number that the next waiter to join any line will have. */
    void countServed(long nextNumber) {
        overload.countServed();
        servedAtNumber = nextNumber;
    }

    void countRefused() {
        overload.countRefused();
        Allowance allowance = caps.allowance();
        if (allowance != null) {
            allowance.noteRefusal();
        }
    }

    /** Returns its place among lines that are its equals. An overloaded line has only young waiters, so it goes by its last turn. */
    long place() {
        return overload.isOn()
                ? Math.min(servedAtNumber, oldest().number())
                : lightest().oldest().number();
    }

    boolean outranks(WaitLine other) {
        return priority.compareTo(other.priority) < 0;
    }

    /** Returns whether its first waiter has a better claim than such a call, by priority or else by its caller's usage. */
    boolean hasBetterClaimThan(Priority other, Share share) {
        int order = priority.compareTo(other);
        return order < 0 || (order == 0 && lightest().share().isLighterThan(share));
    }

    /** Returns whether it has waiters that an allowance holds back from a bottleneck, or from what may be one. */
    boolean waitsForBottleneck() {
        Allowance allowance = caps.allowance();
        return allowance != null
                && !isEmpty()
                && allowance.isSlowed()
                && caps.methodLimitHasRoom()
                && !caps.allowanceAdmits(priority, false);
    }

    /**
     * Returns whose turn it is, among the lightest caller's waiters. If some of them are going to be refused that is the
     * newest, whose client is the likeliest still to care.
     */
    Waiter next(long now) {
        Lane<Waiter> lane = lightest();
        return sheds(lane.share()) || lane.oldest().isAboutToBeRefused(now) ? lane.newest() : lane.oldest();
    }

    private boolean sheds(Share share) {
        return overload.isOn() && !share.isOwed();
    }

    /**
     * Returns whether the line's own overload rules out one more waiter of this share. A caller that is falling behind
     * may add to its waiters freely: if its calls are cheap, a standby runs out before the next of them arrive.
     */
    boolean shedsArrivalOf(Share share, int poolLimit) {
        int own = sizeOf(share);
        if (!sheds(share) || (own > 0 && share.isBehind())) {
            return false;
        }
        return own >= standby(poolLimit) || (isFull(poolLimit) && displacedBy(share, poolLimit) == null);
    }

    /**
     * Returns whether enough calls are on their way to fill the free slots and the line. A busy event loop reads the
     * headers of hundreds of calls before any of their requests, and the line is empty meanwhile.
     */
    boolean expectsEnoughFor(Share share, int freeSlots, int poolLimit) {
        int surplus = overload.expected() + size() - Math.max(0, freeSlots);
        return sheds(share) && !share.isBehind() && surplus / STANDBYS >= standby(poolLimit);
    }

    /**
     * Returns the waiter that is shed in place of an arrival, if any. Near equals do not displace each other, since a
     * call that has been read and queued costs more to refuse.
     */
    @Nullable
    Waiter displacedBy(Share share, int poolLimit) {
        Lane<Waiter> lane = isFull(poolLimit) ? heaviest() : null;
        return lane != null && sheds(lane.share()) && share.isFarLighterThan(lane.share()) ? lane.oldest() : null;
    }

    private boolean isFull(int poolLimit) {
        return size() / STANDBYS >= standby(poolLimit);
    }

    private int standby(int poolLimit) {
        return Math.max(MIN_STANDBY, caps.slots(poolLimit));
    }

    /** Returns a waiter that has waited too long for an overloaded line, if one is to be found at once. */
    @Nullable
    Waiter nextToShed(long now) {
        if (isEmpty() || !overload.isOn()) {
            return null;
        }
        Waiter waiter = sheds(oldest().ticket().share()) ? oldest() : heaviest().oldest();
        return waiter.isStale(now) && sheds(waiter.ticket().share()) ? waiter : null;
    }
}
