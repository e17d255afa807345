package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.util.internal.Clocks;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Charges callers for the slots that they get: a method's usual cost at the grant, and the difference at the end. The
 * {@link QueueController} guards all of it but {@link #isContended}.
 *
 * <p>Charging starts when somebody has to wait, and stops a while after that. In between every arrival must come by the
 * queue, or a caller with costly calls would gain from each moment in which the queue is empty.
 */
final class FairShares {
    private static final double HALF_LIFE_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long FADE_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long CONTENDED_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** A caller that was quiet may have all the slots for this long before it takes turns with the busy ones. */
    private static final double CREDIT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final List<Priority> PRIORITIES = List.of(Priority.values());

    /** That of the pool's own limit. */
    final LastSlot lastSlot = new LastSlot();

    private final List<ShareTable> tables =
            Stream.generate(ShareTable::new).limit(PRIORITIES.size()).toList();
    private final CostModel costs;
    private boolean on;
    private volatile boolean contended;
    private long lastWaitAtNanos;
    private long fadedAtNanos;

    FairShares(PoolSettings settings, Clocks clocks) {
        this.on = settings.fairShare();
        this.costs = new CostModel(clocks);
        this.fadedAtNanos = clocks.nanoTime();
    }

    /** Those who wait keep their shares, and those who run are still settled. */
    void reconfigure(PoolSettings settings) {
        on = settings.fairShare();
        contended &= on;
    }

    boolean isContended() {
        return contended;
    }

    Share shareOf(@Nullable CallerAccount caller, Priority priority) {
        return tables.get(PRIORITIES.indexOf(priority)).shareOf(on && caller != null ? caller.place() : null);
    }

    /** Gives an arriving ticket its share, so that charging it later needs no memory. */
    void enrol(Ticket ticket, long now) {
        Share share = shareOf(ticket.caller(), ticket.queuePriority());
        ticket.setShare(share);
        if (share.isCharged()) {
            MethodLimit methodLimit = ticket.workload().methodLimit();
            lastSlot.noteArrival(share, ticket.queuePriority(), now);
            if (methodLimit != null) {
                methodLimit.lastSlot.noteArrival(share, ticket.queuePriority(), now);
            }
        }
    }

    void noteWait(Ticket ticket, long now) {
        if (ticket.share().isCharged()) {
            lastWaitAtNanos = now;
            if (!contended) {
                contended = true;
                costs.restartWindow(now);
            }
        }
    }

    /** Call it for each enrolled ticket that is granted, before the lock is let go. */
    void charge(Ticket ticket) {
        if (ticket.share().isCharged()) {
            // A long call must not shut its caller out for time that it has yet to use.
            ticket.chargedNanos = Math.min(costs.begin(ticket.workload()), creditNanos());
            ticket.share().begin(ticket.chargedNanos, creditNanos());
            ticket.holdsLong = LastSlot.isLong(ticket.share());
            countHolder(ticket, 1);
        }
    }

    /** Corrects the charge for a ticket that has ended. {@code cpuNanos} is -1 if unknown. */
    void settle(Ticket ticket, boolean ran, long cpuNanos, long now) {
        long runNanos = now - ticket.grantedAtNanos();
        double costNanos = costs.end(ran ? ticket.workload() : null, runNanos, cpuNanos, now);
        // The charge has been fading since the grant, and the cost, which grew evenly, for half as long.
        double halfFaded = remainingAfter(runNanos / 2);
        ticket.share().end(ticket.chargedNanos * halfFaded * halfFaded, costNanos * halfFaded, creditNanos());
        countHolder(ticket, -1);
        if (ran) {
            ticket.share().noteRun(runNanos);
        }
    }

    private void countHolder(Ticket ticket, int change) {
        MethodLimit methodLimit = ticket.workload().methodLimit();
        lastSlot.countHolder(ticket, change);
        if (methodLimit != null) {
            methodLimit.lastSlot.countHolder(ticket, change);
        }
    }

    private static double remainingAfter(long nanos) {
        return Math.pow(0.5, (double) nanos / HALF_LIFE_NANOS);
    }

    private double creditNanos() {
        return CREDIT_NANOS * costs.busySlots();
    }

    /** Forgets some usage, a few times a second. That visits every share, but no more often however busy the pool is. */
    void fadeIfDue(long now) {
        if (now - fadedAtNanos >= FADE_EVERY_NANOS) {
            double factor = remainingAfter(now - fadedAtNanos);
            fadedAtNanos = now;
            tables.forEach(table -> table.fade(factor));
            contended &= now - lastWaitAtNanos < CONTENDED_NANOS;
        }
    }
}
