package io.github.rpcresources.executor.internal;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A limit on the rate at which something is used, charged after the fact.
 *
 * <p>Its only state is the time by which everything charged so far will have been earned. Work may run once that time
 * has come. Idleness earns a small burst at most, and debt is capped so that one overrun cannot stop a group for long.
 */
final class RateBudget {
    /** Longer than a late wake-up or a step of a coarse CPU clock, so that neither loses what was earned. */
    static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    static final long MAX_DEBT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private double perNano;
    private long paidAtNanos;

    /** An infinite {@code perNano} is no limit. For CPU nanoseconds, the rate is in cores. */
    RateBudget(double perNano, long now) {
        this.perNano = perNano;
        this.paidAtNanos = now - BURST_NANOS;
    }

    boolean isLimited() {
        return perNano != Double.POSITIVE_INFINITY;
    }

    /** Returns the rate, or null if there is no limit. */
    @Nullable
    Double limit() {
        return isLimited() ? perNano : null;
    }

    /** Charges what was used between two times. */
    void charge(long amount, long from, long now) {
        if (isLimited()) {
            long owed = Math.max(paidAtNanos - now, from - now - BURST_NANOS);
            paidAtNanos = now + (long) Math.min((double) owed + (double) amount / perNano, (double) MAX_DEBT_NANOS);
        }
    }

    /** Returns how long work must wait, which is 0 if it may run. */
    long debtNanos(long now) {
        return isLimited() ? Math.max(0, paidAtNanos - now) : 0;
    }

    /** Returns whether work is using the budget up as fast as it is earned, so that tasks compete for it. */
    boolean isScarce(long now) {
        return isLimited() && now - paidAtNanos < BURST_NANOS / 2;
    }

    /** Changes the rate. What is owed is paid off at the new one. */
    void setRate(double newPerNano, long now) {
        long debt = debtNanos(now);
        if (debt > 0) {
            paidAtNanos = now + (long) Math.min((double) debt * perNano / newPerNano, (double) MAX_DEBT_NANOS);
        }
        perNano = newPerNano;
    }
}
