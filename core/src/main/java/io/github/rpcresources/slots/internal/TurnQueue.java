package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.settings.PoolSettings;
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

    private final Map<Kind, Section> sections = new HashMap<>();

    private long joined;
    private boolean callIsNextAmongEquals;
    private long lastOverdueAtNanos;
    private @Nullable Turn lent;
    private long lentAtNanos;

    private record Place(Turn ticket, Section section, long number, long joinedAtNanos) implements FairLine.Entry {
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

    /** The limit is null for methods in none. */
    private record Kind(@Nullable MethodLimit methodLimit, boolean mayBeLentASlot) {}

    /** The part of the queue that holds the turns of one kind. */
    private static final class Section {
        final @Nullable MethodLimit methodLimit;
        final boolean mayBeLentASlot;
        final Map<Priority, FairLine<Place>> lines = new EnumMap<>(Priority.class);

        /** When a slot that the section could have used was last handed out, or else when it began to wait. */
        long movedAtNanos;

        /** Whether it has been lent a slot since it last moved. */
        boolean stalled;

        long lentAtNanos;

        Section(Kind kind, long now) {
            this.methodLimit = kind.methodLimit;
            this.mayBeLentASlot = kind.mayBeLentASlot;
            this.movedAtNanos = now;
        }

        boolean hasRoom() {
            return methodLimit == null || methodLimit.hasRoom();
        }

        /** A stream is out of the queue between two turns, but its stall goes on. */
        boolean isOver(PoolSettings settings, long now) {
            return lines.isEmpty() && (!stalled || now - lentAtNanos > settings.maxWaitNanos());
        }
    }

    TurnQueue(Occupancy occupancy, FairShares shares, long now) {
        this.shares = shares;
        this.lastOverdueAtNanos = now;
        this.occupancy = occupancy;
    }

    void add(Turn turn, PoolSettings settings, long now) {
        sections.values().removeIf(section -> section.isOver(settings, now));
        Section section = sections.computeIfAbsent(
                new Kind(turn.workload().methodLimit(), turn.mayBeLentASlot()), kind -> new Section(kind, now));
        shares.enrol(turn);
        shares.noteWait(turn, now);
        FairLine<Place> known = section.lines.get(turn.queuePriority());
        FairLine<Place> line = known != null ? known : new FairLine<>();
        line.add(new Place(turn, section, joined++, now));
        section.lines.put(turn.queuePriority(), line);
        occupancy.addWaiter();
    }

    /** Gives a turn that has not joined a free slot that no other turn can use. */
    boolean tryGrant(Turn turn, PoolRegime regime, long now) {
        MethodLimit methodLimit = turn.workload().methodLimit();
        shares.enrol(turn);
        if (mostImportant() != null || !occupancy.takePastWaiters(methodLimit, regime.slots())) {
            return false;
        }
        noteMovement(methodLimit, now);
        boolean granted = turn.grantAtOnce(true, now);
        if (granted) {
            shares.charge(turn);
        }
        return granted;
    }

    /** Offers a free slot to the turn that goes ahead of that call. Returns false if none does. */
    boolean grantAheadOf(@Nullable Waiter call, PoolRegime regime, long now, TicketChain decided) {
        Place place = mostImportant();
        if (place == null) {
            return false;
        }
        Place oldest = requireNonNullElse(oldest(Section::hasRoom), place);
        boolean overdue = isOverdueTurn(oldest, regime.settings(), now);
        if (overdue) {
            place = oldest;
        } else if (call != null && goesAfter(place, call)) {
            return false;
        }
        if (occupancy.takeForWaiter(place.section.methodLimit, regime.slots())) {
            if (overdue) {
                lastOverdueAtNanos = now;
            }
            callIsNextAmongEquals |= call != null && call.line().priority() == place.priority();
            noteMovement(place.section.methodLimit, now);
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
        noteMovement(call.line().methodLimit(), now);
    }

    private void noteMovement(@Nullable MethodLimit methodLimit, long now) {
        for (Section section : sections.values()) {
            if (section.methodLimit == methodLimit || section.hasRoom()) {
                section.movedAtNanos = now;
                section.stalled = false;
            }
        }
    }

    /** Grants every turn if limits no longer apply, and otherwise lends a slot if one is due. */
    void grantPastLimits(boolean all, PoolSettings settings, long now, TicketChain decided) {
        long maxWait = settings.maxWaitNanos();
        while (all || lent == null || !lent.isGranted() || now - lentAtNanos >= maxWait) {
            Place place = sections.isEmpty()
                    ? null
                    : oldest(section -> all || (section.mayBeLentASlot && now - section.movedAtNanos >= maxWait));
            if (place == null) {
                lent = lent != null && lent.isGranted() ? lent : null;
                return;
            }
            occupancy.takeForWaiterPastLimits(place.section.methodLimit);
            lent = place.ticket;
            lentAtNanos = now;
            place.section.stalled = true;
            place.section.lentAtNanos = now;
            grant(place, now, decided);
        }
    }

    private @Nullable Place mostImportant() {
        Place best = null;
        for (Section section : sections.values()) {
            if (!section.lines.isEmpty() && section.hasRoom()) {
                Place first =
                        section.lines.values().iterator().next().lightest().oldest();
                int order = best == null ? -1 : first.compareClaim(best.ticket);
                best = order < 0 || (order == 0 && first.isOlderThan(best)) ? first : best;
            }
        }
        return best;
    }

    private @Nullable Place oldest(Predicate<Section> eligible) {
        Place oldest = null;
        for (Section section : sections.values()) {
            if (eligible.test(section)) {
                for (FairLine<Place> line : section.lines.values()) {
                    oldest = line.oldest().isOlderThan(oldest) ? line.oldest() : oldest;
                }
            }
        }
        return oldest;
    }

    /** Takes out a turn for which a slot has been taken. */
    private void grant(Place place, long now, TicketChain decided) {
        FairLine<Place> line = requireNonNull(place.section.lines.get(place.priority()));
        line.remove(place);
        if (line.isEmpty()) {
            place.section.lines.remove(place.priority());
        }
        shares.charge(place.ticket);
        place.ticket.grantAfter(now - place.joinedAtNanos, now);
        decided.add(place.ticket);
    }
}
