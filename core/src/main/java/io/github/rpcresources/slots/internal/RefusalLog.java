package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPool;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/** Warns of a pool's first refusal at once, and then of the others in one summary every ten seconds at most. */
final class RefusalLog {
    private static final Logger LOGGER = System.getLogger(SlotPool.class.getName());
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final String poolName;
    private volatile boolean news;
    private volatile boolean written;
    private volatile long writtenAtNanos;

    @GuardedBy("this")
    private final Map<RefusalReason, Long> reported = new EnumMap<>(RefusalReason.class);

    RefusalLog(String poolName) {
        this.poolName = poolName;
    }

    void note(RefusalReason reason) {
        if (!news && isWorthAWarning(reason)) {
            news = true;
        }
    }

    void writeIfDue(ToLongFunction<RefusalReason> totals, long now) {
        String summary = isDue(now) ? takeSummary(totals, now) : "";
        if (summary.isEmpty()) {
            return;
        }
        try {
            LOGGER.log(
                    Level.WARNING,
                    "Pool '" + poolName + "' refused slots: " + summary + ". This is logged every 10 s at most.");
        } catch (RuntimeException brokenLogging) {
            // The caller may have just been granted a slot, which a throw would leak.
        }
    }

    private boolean isDue(long now) {
        return news && (!written || now - writtenAtNanos >= PERIOD_NANOS);
    }

    private synchronized String takeSummary(ToLongFunction<RefusalReason> totals, long now) {
        if (!isDue(now)) {
            return "";
        }
        news = false;
        writtenAtNanos = now;
        written = true;
        StringJoiner summary = new StringJoiner(", ");
        for (RefusalReason reason : PoolStats.REASONS) {
            long total = totals.applyAsLong(reason);
            long added = total - reported.getOrDefault(reason, 0L);
            reported.put(reason, total);
            if (added > 0 && isWorthAWarning(reason)) {
                summary.add(added + " " + reason.key());
            }
        }
        return summary.toString();
    }

    /** Whoever calls {@code tryAcquire} expects to be told no at times. */
    private static boolean isWorthAWarning(RefusalReason reason) {
        return reason != RefusalReason.NO_FREE_SLOT;
    }
}
