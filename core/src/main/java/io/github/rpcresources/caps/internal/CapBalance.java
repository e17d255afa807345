package io.github.rpcresources.caps.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapStore;
import java.util.function.LongSupplier;

/**
 * What one caller may still use under one cap, in this process. Work may begin while the balance is above zero, and is charged in
 * full whatever that leaves.
 *
 * <p>Any thread may use it, under any lock. No other lock is taken under its monitor.
 */
final class CapBalance {
    static final double BURST_NANOS = (double) CapStore.BURST.toNanos();

    final String caller;
    final RefusalReason cap;

    private final LongSupplier nanoClock;

    /** For CPU in nanoseconds, this is cores. */
    @GuardedBy("this")
    private double allowedPerNano;

    /** The part of the cap that this instance earns. */
    @GuardedBy("this")
    private double share = 1;

    @GuardedBy("this")
    private double balanceNanos = BURST_NANOS;

    @GuardedBy("this")
    private long earnedUntilNanos;

    /** As the store last gave it, or infinite while that is out of reach. */
    @GuardedBy("this")
    private double fleetDebtNanos;

    @GuardedBy("this")
    private double unpostedNanos;

    @GuardedBy("this")
    private boolean usedSincePost;

    @GuardedBy("this")
    private boolean raisedSincePost;

    /**
     * What the store has yet to hear.
     *
     * @param raised whether the cap has been raised, which forgives the debt
     */
    record Posting(long spentMicros, boolean raised) {}

    CapBalance(String caller, RefusalReason cap, double allowedPerNano, LongSupplier nanoClock) {
        this.caller = caller;
        this.cap = cap;
        this.allowedPerNano = allowedPerNano;
        this.nanoClock = nanoClock;
        this.earnedUntilNanos = nanoClock.getAsLong();
    }

    /** Changes the cap. Whoever raises one wants the caller served now, so that forgives its debt. */
    synchronized void allow(double perNano) {
        boolean raised = perNano > allowedPerNano;
        allowedPerNano = perNano;
        if (raised) {
            balanceNanos = BURST_NANOS;
            unpostedNanos = 0;
            raisedSincePost = true;
            usedSincePost = true;
        }
    }

    /** Returns the least time until the balance is above the reserve, which is 0 if it is now. */
    synchronized long waitNanos(double reserveNanos) {
        earn();
        usedSincePost = true;
        double lackNanos = share * reserveNanos - balanceNanos;
        return lackNanos < 0 ? 0 : Math.max(1, (long) Math.max(lackNanos, Math.min(lackNanos / share, fleetDebtNanos)));
    }

    synchronized void charge(long amount) {
        earn();
        double nanos = (double) amount / allowedPerNano;
        balanceNanos -= nanos;
        unpostedNanos += nanos;
        usedSincePost = true;
    }

    /** Charges the amount unless work must wait, and returns the wait. */
    @CanIgnoreReturnValue
    synchronized long chargeIfAbove(double reserveNanos, long amount) {
        long waitNanos = waitNanos(reserveNanos);
        if (waitNanos == 0) {
            charge(amount);
        }
        return waitNanos;
    }

    @GuardedBy("this")
    private void earn() {
        long now = nanoClock.getAsLong();
        balanceNanos = Math.min(BURST_NANOS, balanceNanos + share * (double) (now - earnedUntilNanos));
        earnedUntilNanos = now;
    }

    /** One that is not full earns only its share, while the fleet's may be earning all of the cap. */
    synchronized boolean isOutOfStep() {
        earn();
        return usedSincePost || balanceNanos < BURST_NANOS;
    }

    /** The store is out of reach, so a debt is paid at this instance's share. */
    synchronized void loseTrack() {
        fleetDebtNanos = Double.POSITIVE_INFINITY;
    }

    /** A store takes only positive amounts, so an instance that only refuses posts one microsecond, in order to read the balance. */
    synchronized Posting takePosting() {
        var posting = new Posting(Math.max(1, (long) (unpostedNanos / 1e3)), raisedSincePost);
        unpostedNanos -= 1e3 * (double) posting.spentMicros();
        usedSincePost = false;
        raisedSincePost = false;
        return posting;
    }

    /** The store has been out of reach. What was used meanwhile has been earned here, so only the debt is left to post. */
    synchronized void writeOffUnposted() {
        earn();
        unpostedNanos = Math.max(0, Math.min(unpostedNanos, -balanceNanos));
    }

    /**
     * Takes this instance's part of the fleet's balance. Of a full one that is all, so that a caller who keeps within its cap may turn
     * to any instance. Of a low one, or a debt, it is the instance's share, so that the instances do not each spend the same.
     */
    synchronized void follow(double fleetBalanceNanos, double newShare) {
        earn();
        share = newShare;
        fleetDebtNanos = -fleetBalanceNanos;
        if (!raisedSincePost) {
            balanceNanos = fleetBalanceNanos * Math.max(newShare, fleetBalanceNanos / BURST_NANOS) - unpostedNanos;
        }
    }
}
