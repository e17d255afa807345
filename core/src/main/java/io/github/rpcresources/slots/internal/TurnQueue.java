package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.policy.Priority;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The open streams that wait for a {@link Turn}. They count as waiters, but take no room in the {@link WaitQueue} and
 * are never shed. The {@link QueueController} guards this.
 *
 * <p>Turns go by priority, then by their callers' usage, and then by age. They alternate with calls that are their
 * equals in the first two. Two rules keep every stream
 * moving. The oldest overdue turn goes first once in each overload interval. And while no slot at all has come free
 * for the max wait, since its holders may be waiting for these very streams, one slot at a time is lent past the limit.
 */
final class TurnQueue {
    private final Occupancy occupancy;
    private final FairShares shares;
    private final WaitQueue calls;

    private final Map<Kind, Partition> partitions = new HashMap<>();

    private long joined;
    private boolean callIsNextAmongEquals;
    private long lastOverdueAtNanos;
    private @Nullable Turn lent;
    private long lentAtNanos;

    private record Place(Turn ticket, Partition partition, long number, long joinedAtNanos)
            implements FairLine.Element {
        Priority priority() {
            return ticket.queuePriority();
        }

        /** Returns less than 0 if this has the better claim, and 0 if only age could tell. */
        int compareClaim(Ticket other) {
            int order = priority().compareTo(other.queuePriority());
            return order != 0
                    ? order
                    : Double.compare(ticket.share().usage(), other.share().usage());
        }

        boolean isOlderThan(@Nullable Place other) {
            return other == null || number < other.number;
        }
    }

    private record Kind(Caps caps, boolean mayBeLentASlot) {}

    /** The part of the queue that holds the turns of one kind. */
    private static final class Partition {
        final Caps caps;
        final @Nullable MethodLimit methodLimit;
        final boolean mayBeLentASlot;
        final Map<Priority, FairLine<Place>> lines = new EnumMap<>(Priority.class);

        /** When a slot that the partition could have used was last handed out, or else when it began to wait. */
        long movedAtNanos;

        /** Whether it has been lent a slot since it last moved. */
        boolean stalled;

        long lentAtNanos;

        Partition(Kind kind, long now) {
            this.caps = kind.caps;
            this.methodLimit = caps.methodLimit();
            this.mayBeLentASlot = kind.mayBeLentASlot;
            this.movedAtNanos = now;
        }

        /** Only for a partition that has turns. */
        Place first() {
            return lines.values().iterator().next().lightest().oldest();
        }

        /** A stream is out of the queue between two turns, but its stall goes on. */
        boolean isOver(PoolSettings settings, long now) {
            return lines.isEmpty() && (!stalled || now - lentAtNanos > settings.maxWaitNanos());
        }
    }

    TurnQueue(Occupancy occupancy, FairShares shares, WaitQueue calls, long now) {
        this.calls = calls;
        this.shares = shares;
        this.lastOverdueAtNanos = now;
        this.occupancy = occupancy;
    }

    void add(Turn turn, PoolSettings settings, long now) {
        partitions.values().removeIf(partition -> partition.isOver(settings, now));
        Partition partition = partitions.computeIfAbsent(
                new Kind(turn.caps(), turn.mayBeLentASlot()), kind -> new Partition(kind, now));
        shares.enrol(turn, now);
        shares.noteWait(turn, now);
        turn.caps().countIfHeldBack(turn.queuePriority(), now);
        FairLine<Place> known = partition.lines.get(turn.queuePriority());
        FairLine<Place> line = known != null ? known : new FairLine<>();
        line.add(new Place(turn, partition, joined++, now));
        partition.lines.put(turn.queuePriority(), line);
        occupancy.addWaiter();
    }

    /** Gives a turn that has not joined a free slot that no other turn can use. */
    boolean tryGrant(Turn turn, PoolRegime regime, long now) {
        MethodLimit methodLimit = turn.workload().methodLimit();
        shares.enrol(turn, now);
        if (mostImportant(now) != null
                || !hasRoomFor(turn, 0)
                || !occupancy.takePastWaiters(methodLimit, regime.slots())) {
            return false;
        }
        noteMovement(turn.caps(), now);
        boolean granted = turn.grantAtOnce(true, now);
        if (granted) {
            shares.charge(turn);
        }
        return granted;
    }

    /** Offers a free slot to the turn that goes ahead of that call. Returns false if none does. */
    boolean grantAheadOf(@Nullable Waiter call, PoolRegime regime, long now, TicketChain decided) {
        Place place = mostImportant(now);
        if (place == null) {
            return false;
        }
        Place oldest = requireNonNullElse(oldest(partition -> hasRoom(partition, now)), place);
        boolean overdue = isOverdueTurn(oldest, regime.settings(), now);
        if (overdue) {
            place = oldest;
        } else if (call != null && goesAfter(place, call)) {
            return false;
        }
        if (place.ticket.lacksThread()) {
            return false;
        }
        if (occupancy.takeForWaiter(place.partition.methodLimit, regime.slots())) {
            if (overdue) {
                lastOverdueAtNanos = now;
            }
            callIsNextAmongEquals |= call != null && call.line().priority() == place.priority();
            noteMovement(place.partition.caps, now);
            grant(place, now, decided);
        }
        return true;
    }

    private boolean goesAfter(Place place, Waiter call) {
        int order = place.compareClaim(call.ticket());
        return order > 0 || (order == 0 && callIsNextAmongEquals);
    }

    private boolean isOverdueTurn(Place oldest, PoolSettings settings, long now) {
        return now - oldest.joinedAtNanos >= settings.overdueNanos()
                && now - lastOverdueAtNanos >= settings.overloadIntervalNanos();
    }

    void noteGrantToCall(Waiter call, long now) {
        callIsNextAmongEquals = false;
        noteMovement(call.line().caps(), now);
    }

    private void noteMovement(Caps caps, long now) {
        for (Partition partition : partitions.values()) {
            if (partition.caps.equals(caps) || hasRoom(partition, now)) {
                partition.movedAtNanos = now;
                partition.stalled = false;
            }
        }
    }

    /** Grants every turn if limits no longer apply, and otherwise lends a slot if one is due. */
    void grantPastLimits(boolean all, PoolSettings settings, long now, TicketChain decided) {
        long maxWait = settings.maxWaitNanos();
        while (all || lent == null || !lent.isGranted() || now - lentAtNanos >= maxWait) {
            Place place = partitions.isEmpty()
                    ? null
                    : oldest(partition -> all || (partition.mayBeLentASlot && now - partition.movedAtNanos >= maxWait));
            if (place == null) {
                lent = lent != null && lent.isGranted() ? lent : null;
                return;
            }
            occupancy.takeForWaiterPastLimits(place.partition.methodLimit);
            lent = place.ticket;
            lentAtNanos = now;
            place.partition.stalled = true;
            place.partition.lentAtNanos = now;
            grant(place, now, decided);
        }
    }

    private boolean hasRoom(Partition partition, long now) {
        if (partition.lines.isEmpty()) {
            return partition.caps.methodLimitHasRoom();
        }
        Place first = partition.first();
        return hasRoomFor(first.ticket, now - first.joinedAtNanos);
    }

    /** Like a call, a turn starts past an allowance that has seen no bottleneck, once its patience is over. */
    private boolean hasRoomFor(Turn turn, long waitedNanos) {
        return turn.caps().haveRoom(turn.queuePriority(), calls.isOutranked(turn))
                || (!turn.mayBeRefused() && waitedNanos >= turn.patienceNanos());
    }

    private @Nullable Place mostImportant(long now) {
        Place best = null;
        for (Partition partition : partitions.values()) {
            if (!partition.lines.isEmpty() && hasRoom(partition, now)) {
                Place first = partition.first();
                int order = best == null ? -1 : first.compareClaim(best.ticket);
                best = order < 0 || (order == 0 && first.isOlderThan(best)) ? first : best;
            }
        }
        return best;
    }

    private @Nullable Place oldest(Predicate<Partition> eligible) {
        Place oldest = null;
        for (Partition partition : partitions.values()) {
            if (eligible.test(partition)) {
                for (FairLine<Place> line : partition.lines.values()) {
                    oldest = line.oldest().isOlderThan(oldest) ? line.oldest() : oldest;
                }
            }
        }
        return oldest;
    }

    /** Takes out a turn for which a slot has been taken. */
    private void grant(Place place, long now, TicketChain decided) {
        FairLine<Place> line = requireNonNull(place.partition.lines.get(place.priority()));
        line.remove(place);
        if (line.isEmpty()) {
            place.partition.lines.remove(place.priority());
        }
        shares.charge(place.ticket);
        place.ticket.grantAfter(now - place.joinedAtNanos, now);
        decided.add(place.ticket);
    }
}
