package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.Windows;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.Pool;
import java.util.Optional;

/** Watches one slot pool, and gives at most one finding about it: the most pressing. */
final class PoolRules {
    /** A 99th percentile of fewer says nothing. */
    private static final int MIN_ARRIVALS = 100;

    private static final double NEAR_LIMIT = 0.7;
    private static final int CALLS_PER_CORE_THAT_QUEUE = 4;

    private final Pool pool;
    private final boolean isServer;
    private final Rate refusals;
    private final Rate foundPoolFull;
    private final Rate foundLaneFull;

    PoolRules(Pool pool, boolean isServer, Windows windows) {
        this.pool = pool;
        this.isServer = isServer;
        this.foundPoolFull = windows.rate(pool::foundPoolFull);
        this.foundLaneFull = windows.rate(pool::foundLaneFull);
        this.refusals = windows.rate(() -> pool.rejected() - pool.rejected(RefusalReason.NO_FREE_SLOT));
    }

    Optional<Advice> advise(double availableCores, Headroom cpu) {
        Distribution depth = pool.depth().lastMinute();
        if (depth.count() < MIN_ARRIVALS) {
            return Optional.empty();
        }
        long p90 = Math.round(requireNonNull(depth.p90()));
        long enough = slotsToAdmit(requireNonNull(depth.p99()));
        Integer limit = pool.limit();
        // Depth includes calls that wait under their method's limit, for which the pool's size is not to blame.
        long onePercent = depth.count() / 100;
        boolean blameMethods = foundLaneFull.growth() > onePercent && foundPoolFull.growth() <= onePercent;
        if (limit != null
                && !blameMethods
                && enough > limit
                && (pool.mode().equals("fixed") || refusals.growth() > 0)) {
            return tooSmall(depth.count(), limit, enough, cpu);
        }
        if (refusals.growth() > onePercent) {
            return advice(
                    refused(depth.count())
                            + " The pool itself had room, so a method's limit or the callers' deadlines are the cause.",
                    cpu.allow("See which methods have refusals, and raise their rpc-resources.methods.*.limit."));
        }
        if (limit != null
                && !blameMethods
                && p90 >= NEAR_LIMIT * limit
                && pool.mode().equals("fixed")) {
            return advice(
                    "Near saturation: one arrival in ten found " + p90 + " or more of the " + limit
                            + " slots taken in the last minute.",
                    cpu.allow("Before traffic grows, raise " + property() + " to " + Math.max(limit + 1, 2 * p90)
                            + ", or add an instance."));
        }
        if (limit == null
                && isServer
                && !blameMethods
                && cpu == Headroom.NONE
                && p90 >= CALLS_PER_CORE_THAT_QUEUE * Math.max(1, availableCores)) {
            return advice(
                    "The CPU is saturated, and one call in ten found " + p90
                            + " or more others running. With no limit, important calls slow down with the rest.",
                    "Set " + property()
                            + " to adaptive, and give important methods a priority under rpc-resources.methods.");
        }
        return Optional.empty();
    }

    /** An arrival that finds this depth needs one slot more. Above 64, a percentile may be up to 2% low. */
    private static long slotsToAdmit(double depth) {
        return (long) Math.ceil(depth <= 64 ? depth : depth * 1.02) + 1;
    }

    private Optional<Advice> tooSmall(long arrivals, int limit, long enough, Headroom cpu) {
        String finding = "Over 1% of arrivals in the last minute found the limit of " + limit + " reached.";
        boolean refusing = refusals.growth() > 0;
        String suggestion;
        if (pool.mode().equals("adaptive")) {
            suggestion =
                    "The adaptive limit found that more calls at once do not finish sooner. Enlarge what the handlers wait for, or add instances.";
        } else {
            // Refused callers never added to the depth, so the true need may be higher.
            suggestion = "Set " + property() + " to " + (refusing ? "at least " : "") + enough
                    + (refusing ? ", and look again." : ", which would have let 99% of them through without waiting.");
        }
        return advice(refusing ? finding + " " + refused(arrivals) : finding, cpu.allow(suggestion));
    }

    private String refused(long arrivals) {
        return refusals.growth() + " of " + arrivals + " arrivals were refused.";
    }

    private String property() {
        return isServer ? "rpc-resources.slots.limit" : "the limit given to slots().pool()";
    }

    private Optional<Advice> advice(String finding, String suggestion) {
        return Optional.of(new Advice("pool " + pool.name(), finding, suggestion));
    }
}
