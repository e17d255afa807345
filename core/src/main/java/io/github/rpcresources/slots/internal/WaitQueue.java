package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The queue's discipline: who is served next, who makes room, and who is shed. It only chooses; the
 * {@link QueueController}, which guards it, acts on the choice.
 */
final class WaitQueue {
    /** An overdue waiter gets one grant in this many, so that a backlog of them cannot hold up critical calls. */
    private static final int GRANTS_PER_OVERDUE_TURN = 4;

    /** The lines that are in use or have been lately, most important first. */
    private final List<WaitLine> lines = new ArrayList<>();

    private final TreeSet<Waiter> byExpiry = new TreeSet<>(Waiter.BY_EXPIRY);
    private PoolSettings settings;
    private long bytes;
    private long joined;
    private long grants;
    private long reviewedAtNanos;
    private volatile boolean shedding;

    /** What the queue may hold once an arrival has joined. */
    record Capacity(int waiters, long bytes) {}

    WaitQueue(PoolSettings settings) {
        this.settings = settings;
    }

    /** Waiters keep their places and their time limits. */
    void reconfigure(PoolSettings next) {
        settings = next;
    }

    WaitLine lineOf(Ticket ticket) {
        return lineOf(ticket.caps(), ticket.queuePriority(), ticket.share());
    }

    /** Returns the line, which is made if there is none. */
    WaitLine lineOf(Caps caps, Priority priority, Share share) {
        WaitLine line = find(caps, priority, share);
        if (line == null) {
            line = new WaitLine(priority, caps, share, reviewedAtNanos);
            lines.add(line);
            lines.sort(Comparator.comparing(WaitLine::priority));
        }
        return line;
    }

    @Nullable
    WaitLine find(Caps caps, Priority priority, Share share) {
        for (WaitLine line : lines) {
            if (line.isFor(caps, priority, share)) {
                return line;
            }
        }
        return null;
    }

    Waiter placeFor(Ticket ticket, long now) {
        return new Waiter(ticket, lineOf(ticket), joined++, settings, now);
    }

    /** Lets an expired waiter wait on, if what has been learnt since it joined allows that. If not, its wait must end now. */
    boolean renew(Waiter waiter, long now) {
        byExpiry.remove(waiter);
        waiter.renew();
        try {
            return waiter.expiresAtNanos() - now > 0 && byExpiry.add(waiter);
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    /** Adds the waiter wholly or, if the heap is full, not at all. */
    void add(Waiter waiter) {
        waiter.line().add(waiter);
        try {
            byExpiry.add(waiter);
        } catch (OutOfMemoryError e) {
            waiter.line().remove(waiter);
            throw e;
        }
        bytes += waiter.ticket().heldBytes();
    }

    void remove(Waiter waiter) {
        waiter.line().remove(waiter);
        byExpiry.remove(waiter);
        bytes -= waiter.ticket().heldBytes();
    }

    void removeServed(Waiter waiter) {
        remove(waiter);
        waiter.line().countServed(joined);
        grants++;
    }

    @Nullable
    Waiter firstToExpire() {
        return byExpiry.isEmpty() ? null : byExpiry.first();
    }

    /** Returns the waiter that a free slot should go to, if any can use it. */
    @Nullable
    Waiter next(long now) {
        boolean overdueTurn = grants % GRANTS_PER_OVERDUE_TURN == GRANTS_PER_OVERDUE_TURN - 1;
        WaitLine claimant = bestClaimAtABottleneck();
        WaitLine best = null;
        for (WaitLine line : lines) {
            if (canBeServed(line, claimant, now) && (best == null || goesBefore(line, best, overdueTurn, now))) {
                best = line;
            }
        }
        return best == null ? null : best.next(now);
    }

    private static boolean canBeServed(WaitLine line, @Nullable WaitLine claimant, long now) {
        return !line.isEmpty()
                && mayStart(line.next(now).ticket())
                && line.caps()
                        .haveRoom(
                                line.priority(),
                                claimant != null
                                        && claimant.hasBetterClaimThan(
                                                line.priority(), line.lightest().share()));
    }

    private static boolean mayStart(Ticket ticket) {
        return !ticket.lacksThread() && !ticket.mustLeaveLastSlot();
    }

    boolean isOutranked(Ticket ticket) {
        return isOutranked(ticket.queuePriority(), ticket.share());
    }

    /**
     * Returns whether a call with a better claim waits for a bottleneck. Methods that share one have separate allowances, so
     * this is how priorities and shares hold among them.
     */
    boolean isOutranked(Priority priority, Share share) {
        WaitLine claimant = bestClaimAtABottleneck();
        return claimant != null && claimant.hasBetterClaimThan(priority, share);
    }

    private @Nullable WaitLine bestClaimAtABottleneck() {
        WaitLine best = null;
        for (WaitLine line : lines) {
            if (line.waitsForBottleneck()
                    && (best == null
                            || line.hasBetterClaimThan(
                                    best.priority(), best.lightest().share()))) {
                best = line;
            }
        }
        return best;
    }

    /** Compares a line with one that is at least as important. */
    private boolean goesBefore(WaitLine line, WaitLine other, boolean overdueTurn, long now) {
        if (other.outranks(line)) {
            Waiter oldest = line.oldest();
            return overdueTurn
                    && isOverdue(oldest, now)
                    && oldest.number() < other.next(now).number();
        }
        Share own = line.lightest().share();
        Share others = other.lightest().share();
        return own.isLighterThan(others) || (!others.isLighterThan(own) && line.place() < other.place());
    }

    private boolean isOverdue(Waiter waiter, long now) {
        return waiter.waitedNanos(now) >= settings.overdueNanos()
                && !waiter.line().overload().isOn();
    }

    /** A queue that holds more than its settings now allow cannot grow, but no waiter is evicted just to shrink it. */
    Capacity capacity() {
        return new Capacity(
                Math.max(settings.queueCapacity(), byExpiry.size()), Math.max(settings.queueBytes(), bytes));
    }

    boolean hasRoomFor(Ticket ticket, Capacity capacity) {
        return byExpiry.size() < capacity.waiters && ticket.heldBytes() <= capacity.bytes - bytes;
    }

    /**
     * Returns the next waiter to evict for an arrival, or null if evicting cannot make room for it. That is the newest
     * of the least important. Among equals, a line that has more of what is short gives way, be that places or bytes, so
     * that one method limit cannot fill the queue for all. Within a line, the heaviest caller gives way.
     */
    @Nullable
    Waiter victimFor(Ticket ticket, Capacity capacity) {
        if (ticket.heldBytes() > capacity.bytes) {
            return null;
        }
        WaitLine own = lineOf(ticket);
        boolean shortOfBytes = ticket.heldBytes() > capacity.bytes - bytes;
        ToLongFunction<WaitLine> share = shortOfBytes ? WaitLine::bytes : WaitLine::size;
        long ownShare = share.applyAsLong(own) + (shortOfBytes ? ticket.heldBytes() : 1);
        WaitLine victim = null;
        long bytesThatStay = bytes;
        for (WaitLine line : lines) {
            long kept = own.outranks(line) ? 0 : ownShare;
            if (line.outranks(own) || share.applyAsLong(line) <= kept) {
                continue;
            }
            bytesThatStay -= shortOfBytes ? line.bytes() - kept : 0;
            if (victim == null || victim.outranks(line) || share.applyAsLong(line) > share.applyAsLong(victim)) {
                victim = line;
            }
        }
        FairLine.Lane<Waiter> heavier = own.heavierThan(ticket.share());
        FairLine.Lane<Waiter> lane = victim != null ? victim.heaviest() : heavier;
        bytesThatStay -= heavier == null ? 0 : heavier.bytes();
        return lane != null && ticket.heldBytes() <= capacity.bytes - bytesThatStay ? lane.newest() : null;
    }

    /** Brings each line's verdict up to date, and drops the lines that have been idle for a while. */
    void reviewOverload(boolean shortOfThreads, long now) {
        reviewedAtNanos = now;
        boolean any = false;
        for (int i = lines.size() - 1; i >= 0; i--) {
            WaitLine line = lines.get(i);
            Waiter oldest = line.isEmpty() ? null : line.oldest();
            boolean mayShed =
                    shortOfThreads || line.methodLimit() != null || line.caps().mayRefuse();
            line.overload().review(oldest, grants, settings, mayShed, now);
            any |= line.overload().isOn();
            if (line.overload().isIdle(now)) {
                lines.remove(i);
            }
        }
        shedding = any;
    }

    /** Returns whether the line of such calls is overloaded, or is behind one that is. */
    boolean mayShed(Caps caps, Priority priority, Share share) {
        WaitLine own = find(caps, priority, share);
        return (own != null && own.overload().isOn()) || isBehindOverload(caps, priority);
    }

    /** Returns whether any line was overloaded at the last review. This alone needs no lock. */
    boolean isShedding() {
        return shedding;
    }

    /** Returns whether overload rules out one more waiter of this share in this line. */
    boolean shedsArrivalTo(WaitLine line, Share share, int poolLimit) {
        return isBehindOverload(line.caps(), line.priority()) || line.shedsArrivalOf(share, poolLimit);
    }

    /** Returns a waiter that overload rules out, least important first, if there is one. */
    @Nullable
    Waiter nextToShed(long now) {
        for (int i = lines.size() - 1; shedding && i >= 0; i--) {
            WaitLine line = lines.get(i);
            Waiter waiter = !line.isEmpty() && isBehindOverload(line.caps(), line.priority())
                    ? line.oldest()
                    : line.nextToShed(now);
            if (waiter != null) {
                return waiter;
            }
        }
        return null;
    }

    /** Returns whether a more important line, which would take any slot that this one could use, is overloaded. */
    private boolean isBehindOverload(Caps caps, Priority priority) {
        for (int i = 0; shedding && i < lines.size() && lines.get(i).priority().compareTo(priority) < 0; i++) {
            if (lines.get(i).overload().isOn() && lines.get(i).caps().areNoTighterThan(caps)) {
                return true;
            }
        }
        return false;
    }
}
