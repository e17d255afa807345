package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.PoolSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Watches one slot pool, and gives at most one finding about it: the most pressing. */
final class PoolRules {
    /** A 99th percentile of fewer says nothing. Refusals are news however few arrive. */
    private static final int MIN_ARRIVALS = 100;

    private static final double NEAR_LIMIT = 0.7;
    private static final int CALLS_PER_CORE_THAT_QUEUE = 4;

    private final DefaultSlotPool pool;
    private final boolean isServer;
    private final EntryLabels labels;
    private final SlidingWindows windows;
    private final Queue<WatchedLimit> methodLimits = new ConcurrentLinkedQueue<>();
    private volatile RecentRefusals refusals;
    private volatile Rate foundFull;
    private PoolSettings watched;

    private record WatchedLimit(MethodMatch match, MethodLimit source, int limit, Rate foundFull) {}

    PoolRules(DefaultSlotPool pool, boolean isServer, EntryLabels labels, SlidingWindows windows) {
        this.labels = labels;
        this.pool = pool;
        this.isServer = isServer;
        this.windows = windows;
        this.watched = pool.settings();
        startCounting();
    }

    private void startCounting() {
        foundFull = windows.rate(() -> pool.figures().foundFull());
        refusals = new RecentRefusals(pool, windows);
    }

    void watchMethodLimit(MethodMatch match, MethodLimit methodLimit) {
        methodLimits.add(
                new WatchedLimit(match, methodLimit, methodLimit.limit(), windows.rate(methodLimit::foundFull)));
    }

    void forgetOldLimits() {
        if (!watched.equals(pool.settings())) {
            watched = pool.settings();
            startCounting();
        }
        for (WatchedLimit method : List.copyOf(methodLimits)) {
            if (method.source.isLifted()) {
                methodLimits.remove(method);
            } else if (method.limit != method.source.limit()) {
                methodLimits.remove(method);
                watchMethodLimit(method.match, method.source);
            }
        }
    }

    Optional<Advice> advise(double availableCores, Headroom cpu) {
        Distribution depth = pool.stats().depth().lastMinute();
        long onePercent = depth.count() / 100;
        boolean refuses = depth.count() > 0 && refusals.count() > onePercent;
        if (depth.count() < MIN_ARRIVALS && !refuses) {
            return Optional.empty();
        }
        long enough = slotsToAdmit(requireNonNull(depth.p99()));
        Integer limit = pool.limit();
        if (limit != null && (pool.settings().enforce() ? foundFull.growth() > onePercent : enough > limit)) {
            return pool.settings().adaptive()
                    ? adaptiveLimitReached(depth.count(), cpu)
                    : tooSmall(depth.count(), limit, Math.max(enough, limit + 1L), cpu);
        }
        Optional<WatchedLimit> reached = methodLimits.stream()
                .filter(method -> method.foundFull.growth() > onePercent)
                .max(Comparator.comparingLong(method -> method.foundFull.growth()));
        if (refuses) {
            return reached.isPresent()
                    ? methodLimitRefuses(depth.count(), reached.get(), cpu)
                    : refusesForAnotherReason(depth.count());
        }
        // Depth includes calls that wait under a method's limit, and those say nothing about the pool's size.
        long p90 = Math.round(requireNonNull(depth.p90()))
                - methodLimits.stream()
                        .mapToLong(method -> method.foundFull.growth())
                        .sum();
        if (limit != null && !pool.settings().adaptive() && p90 >= NEAR_LIMIT * limit) {
            return nearSaturation(p90, limit, cpu);
        }
        boolean queuesForCores = cpu == Headroom.NONE && p90 >= CALLS_PER_CORE_THAT_QUEUE * Math.max(1, availableCores);
        return limit == null && isServer && queuesForCores ? needsALimit(p90) : Optional.empty();
    }

    /** An arrival that finds this depth needs one slot more. Above 64, a percentile may be up to 2% low. */
    private static long slotsToAdmit(double depth) {
        return (long) Math.ceil(depth <= 64 ? depth : depth * 1.02) + 1;
    }

    private Optional<Advice> tooSmall(long arrivals, int limit, long enough, Headroom cpu) {
        String finding = "Over 1% of arrivals in the last minute found the limit of " + limit + " reached.";
        if (refusals.count() > 0) {
            // Refused callers never added to the depth and waiters added too much, so the need may lie on either side.
            return raise(
                    cpu,
                    finding + " " + refusals.describe(arrivals),
                    "Raise " + property() + " in steps towards " + enough + ", until the refusals stop."
                            + queueRemedy(),
                    limitOf(Math.min(enough, 2L * limit)));
        }
        return raise(
                cpu,
                finding,
                "Set " + property() + " to " + enough + ", which would have let 99% of them through without waiting."
                        + (enough > 2L * limit
                                ? " That counts the queue that the limit itself caused, so less may do."
                                : ""),
                limitOf(enough));
    }

    /** Waiting is what an adaptive limit is for, so only refusals are news. */
    private Optional<Advice> adaptiveLimitReached(long arrivals, Headroom cpu) {
        if (refusals.count() == 0) {
            return Optional.empty();
        }
        return raise(
                cpu,
                "Over 1% of arrivals in the last minute found the adaptive limit reached. "
                        + refusals.describe(arrivals) + " Now: " + pool.limitReason(),
                "The adaptive limit refuses only for a bottleneck. Enlarge that, or add instances." + queueRemedy(),
                Map.of());
    }

    private Optional<Advice> methodLimitRefuses(long arrivals, WatchedLimit method, Headroom cpu) {
        return raise(
                cpu,
                refusals.describe(arrivals) + " The pool itself had room, but " + method.foundFull.growth()
                        + " calls of " + method.match + " found their limit of " + method.limit
                        + " reached, which is rpc-resources." + labels.keyOf(method.match, "limit") + ".",
                "Raise that limit." + queueRemedy(),
                labels.entry(method.match, "limit", 2L * method.limit));
    }

    private Optional<Advice> refusesForAnotherReason(long arrivals) {
        return Optional.of(new Advice(
                subject(),
                "In the last minute " + refusals.describe(arrivals),
                (isServer
                                ? "See which methods or routes were refused, and whether one has a limit under rpc-resources.routes."
                                : "Check " + property() + ", and its queue.")
                        + queueRemedy()));
    }

    private Optional<Advice> nearSaturation(long p90, int limit, Headroom cpu) {
        long roomy = Math.max(limit + 1, 2 * p90);
        return raise(
                cpu,
                "Near saturation: one arrival in ten found " + p90 + " or more of the " + limit
                        + " slots taken in the last minute.",
                "Before traffic grows, raise " + property() + " to " + roomy + ", or add an instance.",
                limitOf(roomy));
    }

    private Optional<Advice> needsALimit(long p90) {
        return Optional.of(new Advice(
                subject(),
                "The CPU is saturated, and one call in ten found " + p90
                        + " or more others running. With no limit, important calls slow down with the rest.",
                "Set " + property()
                        + " to adaptive, and give important methods a priority under rpc-resources.methods.",
                limitOf("adaptive")));
    }

    private String queueRemedy() {
        return isServer ? refusals.queueRemedy() : "";
    }

    private Map<String, String> limitOf(Object value) {
        return isServer ? Map.of("slots.limit", value.toString()) : Map.of();
    }

    private String property() {
        return isServer ? "rpc-resources.slots.limit" : "the limit given to slots().pool()";
    }

    private String subject() {
        return "pool " + pool.name();
    }

    private Optional<Advice> raise(Headroom cpu, String finding, String suggestion, Map<String, String> settings) {
        return Optional.of(cpu.advise(subject(), finding, suggestion, settings));
    }
}
