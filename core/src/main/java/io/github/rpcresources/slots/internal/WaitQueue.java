package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The queue's discipline: who is served next, who makes room, and who is shed. It only chooses; the
 * {@link QueueController}, which guards it, acts on the choice.
 */
final class WaitQueue {
    private static final List<Priority> PRIORITIES = List.of(Priority.values());

    /** An overdue waiter gets one grant in this many, so that a backlog of them cannot hold up critical calls. */
    private static final int GRANTS_PER_OVERDUE_TURN = 4;

    /** For each method limit, its lines by priority. The null key is for methods in no method limit. */
    private final Map<@Nullable MethodLimit, List<WaitLine>> linesByLimit = new HashMap<>();

    /** Every line, most important first. */
    private final List<WaitLine> lines = new ArrayList<>();

    private final TreeSet<Waiter> byExpiry = new TreeSet<>(Waiter.BY_EXPIRY);
    private PoolSettings settings;
    private long bytes;
    private long joined;
    private long grants;
    private volatile boolean shedding;

    /** What the queue may hold once an arrival has joined. */
    record Capacity(int waiters, long bytes) {}

    WaitQueue(PoolSettings settings) {
        this.settings = settings;
        addLines(null);
    }

    /** Waiters keep their places and their time limits. The empty lines of lifted method limits go. */
    void reconfigure(PoolSettings next) {
        settings = next;
        linesByLimit
                .entrySet()
                .removeIf(entry -> entry.getKey() != null
                        && entry.getKey().isLifted()
                        && entry.getValue().stream().allMatch(WaitLine::isEmpty));
        lines.removeIf(line -> !linesByLimit.containsKey(line.methodLimit()));
    }

    @CanIgnoreReturnValue
    private List<WaitLine> addLines(@Nullable MethodLimit methodLimit) {
        List<WaitLine> added = PRIORITIES.stream()
                .map(priority -> new WaitLine(priority, methodLimit, new OverloadDetector()))
                .toList();
        lines.addAll(added);
        lines.sort(Comparator.comparing(WaitLine::priority));
        linesByLimit.put(methodLimit, added); // Last, so that a full heap leaves no line that is never served.
        return added;
    }

    WaitLine lineOf(Ticket ticket) {
        return lineOf(ticket.workload(), ticket.queuePriority());
    }

    WaitLine lineOf(Workload workload, Priority priority) {
        return linesOf(workload.methodLimit()).get(PRIORITIES.indexOf(priority));
    }

    private List<WaitLine> linesOf(@Nullable MethodLimit methodLimit) {
        List<WaitLine> known = linesByLimit.get(methodLimit);
        return known != null ? known : addLines(methodLimit);
    }

    /** Makes a place for the ticket, which lasts until its max wait or the last moment at which it could start.
     *
     * @param startsAnyway whether it will then be started and not refused, and so must still have time to finish */
    Waiter placeFor(Ticket ticket, boolean startsAnyway, long now) {
        long runNanos = ticket.workload().quickRunNanos();
        long startWithinNanos = startsAnyway ? ticket.harmlessWaitNanos() : ticket.deadlineInNanos() - runNanos;
        return new Waiter(
                ticket,
                lineOf(ticket),
                joined++,
                now,
                Math.max(settings.targetWaitNanos(), runNanos),
                now + Math.min(startWithinNanos, settings.maxWaitNanos()),
                startWithinNanos < settings.maxWaitNanos() ? RefusalReason.DEADLINE : RefusalReason.MAX_WAIT);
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
        waiter.line().overload().countServed();
        grants++;
    }

    @Nullable
    Waiter firstToExpire() {
        return byExpiry.isEmpty() ? null : byExpiry.first();
    }

    /** Returns the waiter that a free slot should go to, if any can use it. */
    @Nullable
    Waiter next(long now) {
        return next(grants % GRANTS_PER_OVERDUE_TURN == GRANTS_PER_OVERDUE_TURN - 1, now);
    }

    /** Returns the waiter that a slot for critical calls should go to, if any can use it. */
    @Nullable
    Waiter nextCritical(long now) {
        Waiter first = next(false, now);
        return first != null && first.line().priority() == Priority.CRITICAL ? first : null;
    }

    private @Nullable Waiter next(boolean overdueTurn, long now) {
        WaitLine best = null;
        for (WaitLine line : lines) {
            if (line.canBeServed() && (best == null || goesBefore(line, best, overdueTurn, now))) {
                best = line;
            }
        }
        return best == null ? null : best.next();
    }

    /** Compares a line with one that is at least as important. */
    private boolean goesBefore(WaitLine line, WaitLine other, boolean overdueTurn, long now) {
        if (other.outranks(line)) {
            Waiter oldest = line.oldest();
            return overdueTurn
                    && isOverdue(oldest, now)
                    && oldest.number() < other.next().number();
        }
        Share own = line.lightest().share();
        Share others = other.lightest().share();
        return own.isLighterThan(others)
                || (!others.isLighterThan(own)
                        && line.next().number() < other.next().number());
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

    /** Unless the pool's limit may refuse, only the lines of method limits can count as overloaded. */
    void reviewOverload(boolean poolMayRefuse, long now) {
        boolean any = false;
        for (WaitLine line : lines) {
            Waiter oldest = line.isEmpty() ? null : line.oldest();
            boolean mayShed = poolMayRefuse || line.methodLimit() != null;
            line.overload().review(oldest, grants, settings.overloadIntervalNanos(), mayShed, now);
            any |= line.overload().isOn();
        }
        shedding = any;
    }

    /** Returns whether any line was overloaded at the last review. This alone needs no lock. */
    boolean isShedding() {
        return shedding;
    }

    /** Returns whether overload rules out one more waiter of this share in this line. */
    boolean shedsArrivalTo(WaitLine line, Share share, int poolLimit) {
        return isBehindOverload(line) || line.shedsArrivalOf(share, poolLimit);
    }

    /** Returns a waiter that overload rules out, least important first, if there is one. */
    @Nullable
    Waiter nextToShed(long now) {
        for (int i = lines.size() - 1; i >= 0; i--) {
            WaitLine line = lines.get(i);
            Waiter waiter = !line.isEmpty() && isBehindOverload(line) ? line.oldest() : line.nextToShed(now);
            if (waiter != null) {
                return waiter;
            }
        }
        return null;
    }

    /** Returns whether a more important line, which would take any slot that this one could use, is overloaded. */
    private boolean isBehindOverload(WaitLine line) {
        List<WaitLine> sameLimit = linesOf(line.methodLimit());
        List<WaitLine> noLimit = linesOf(null);
        for (int i = 0; sameLimit.get(i).outranks(line); i++) {
            if (sameLimit.get(i).overload().isOn() || noLimit.get(i).overload().isOn()) {
                return true;
            }
        }
        return false;
    }
}
