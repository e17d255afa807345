package io.github.rpcresources.caps.internal;

import io.github.rpcresources.spi.CapStore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link CapBalance} in step with the fleet's, and learns this instance's share: its part of what all have lately spent.
 *
 * <p>One exchange with the store is under way at a time. {@link #beginIfDue} and the end of {@link #exchange} hand the fields on.
 */
final class SharedBalance {
    /** An answer that takes longer says little about now. */
    private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final double MEMORY_NANOS = 5e9;

    /** An instance that has had none of a caller's traffic may get some while the store is down. */
    private static final double LEAST_SHARE = 0.01;

    private static final long UNKNOWN = -1;

    private final CapBalance balance;
    private final LongSupplier nanoClock;

    private volatile boolean underWay;
    private volatile long begunAtNanos;

    /** Why the latest exchange came to nothing, or null if it went well. */
    private volatile @Nullable Throwable failure;

    private long fleetTotalMicros = UNKNOWN;
    private boolean refillDue;
    private long readAtNanos;
    private double ownMicros;
    private double fleetMicros;
    private double share = 1;

    SharedBalance(CapBalance balance, LongSupplier nanoClock) {
        this.balance = balance;
        this.nanoClock = nanoClock;
    }

    /** Hands an exchange to the background if one is due. One that failed is tried again, so that the store's return is seen. */
    void beginIfDue(CapStore store, Predicate<Runnable> background) {
        if (trouble() != null) {
            balance.loseTrack();
        }
        if (underWay || (failure == null && !balance.isOutOfStep())) {
            return;
        }
        begunAtNanos = nanoClock.getAsLong();
        underWay = true;
        if (!background.test(() -> exchange(store))) {
            underWay = false;
        }
    }

    /** Posts what has been spent, and reads the fleet's balance. It may block, and never throws. */
    private void exchange(CapStore store) {
        try {
            if (trouble() != null) {
                balance.writeOffUnposted();
            }
            CapBalance.Posting posting = balance.takePosting();
            refillDue |= posting.raised();
            if (refillDue) {
                store.refill(balance.caller, balance.cap);
                refillDue = false;
            }
            CapStore.Reading reading = store.spend(balance.caller, balance.cap, posting.spentMicros());
            failure = lateness();
            if (failure == null) {
                learnShare(posting.spentMicros(), reading.spentMicros());
                balance.follow(1e3 * (double) reading.balanceMicros(), share);
            }
        } catch (Throwable thrown) {
            failure = thrown;
        } finally {
            fleetTotalMicros = failure == null ? fleetTotalMicros : UNKNOWN;
            underWay = false;
        }
    }

    private void learnShare(long postedMicros, long totalMicros) {
        long now = nanoClock.getAsLong();
        long spentByAll = totalMicros - fleetTotalMicros;
        if (fleetTotalMicros != UNKNOWN && spentByAll >= postedMicros) {
            double kept = Math.exp((double) (readAtNanos - now) / MEMORY_NANOS);
            // A long spell in which this instance had none of the traffic must not outweigh what it has now.
            double weight = Math.min(1, (double) SLOW_NANOS / (double) (now - readAtNanos));
            ownMicros = ownMicros * kept + weight * (double) postedMicros;
            fleetMicros = fleetMicros * kept + weight * (double) spentByAll;
            share = Math.max(LEAST_SHARE, ownMicros / fleetMicros);
        }
        fleetTotalMicros = totalMicros;
        readAtNanos = now;
    }

    private @Nullable Throwable lateness() {
        return nanoClock.getAsLong() - begunAtNanos > SLOW_NANOS
                ? new TimeoutException("The store has taken over a second to answer")
                : null;
    }

    /** Returns why this instance is going by its last share, or null if it is in step. Any thread may ask. */
    @Nullable
    Throwable trouble() {
        Throwable latest = failure;
        return latest == null && underWay ? lateness() : latest;
    }
}
