package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.slots.internal.ThreadWaiters;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.SlotLimit;
import io.github.rpcresources.spi.settings.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Gives at most one finding about each slot pool: the most pressing. An instance judges one pool. */
public final class PoolRules {
    /** A 99th percentile of fewer says nothing. Refusals are news however few arrive. */
    private static final int MIN_ARRIVALS = 100;

    /** A few calls wait long for a thread at any cold start or pause. */
    private static final int MIN_SHORT_OF_THREADS = 10;

    /** A burst that is soon over may still touch two seconds. */
    private static final int SHORT_OF_THREADS_SECONDS = 3;

    private static final double NEAR_LIMIT = 0.7;
    private static final int CALLS_PER_CORE_THAT_QUEUE = 4;

    private final SlotPoolSnapshot pool;
    private final boolean isServer;
    private final Facts facts;
    private final SpareCpu cpu;
    private final double seconds;
    private final long arrivals;
    private final long foundFull;
    private final long shortOfThreads;
    private final Reasons<RefusalReason> refusals;
    private final Optional<RefusingKey> refusing;
    private final long foundMethodFull;

    private PoolRules(SlotPoolSnapshot pool, Facts facts, Series minute, SpareCpu cpu) {
        this.pool = pool;
        this.isServer = pool.name().equals(SlotPoolRegistry.SERVER);
        this.facts = facts;
        this.cpu = cpu;
        this.seconds = minute.secondsForRate(CoreTotals.ARRIVALS);
        this.arrivals = minute.get(CoreTotals.ARRIVALS, pool.name());
        Series underThisLimit = isServer ? minute.sinceChangeOf(PoolRules::limitsIn) : minute;
        this.foundFull = underThisLimit.get(CoreTotals.FOUND_FULL, pool.name());
        this.shortOfThreads = threadsStayedShort(underThisLimit, pool.name())
                ? underThisLimit.get(CoreTotals.WAITED_FOR_THREAD, pool.name())
                        + minute.get(CoreTotals.OVERDUE_FOR_THREAD, pool.name())
                : 0;
        this.refusals = Reasons.of(underThisLimit, CoreTotals.REFUSED, pool.name());
        this.refusing = isServer ? RefusingKey.foremostIn(underThisLimit) : Optional.empty();
        this.foundMethodFull = isServer ? minute.sum(CoreTotals.FOUND_METHOD_FULL) : 0;
    }

    /** Returns a new map of the findings, by their pools' names. */
    public static Map<String, Advice> advise(Facts facts) {
        Series minute = facts.series().lastMinute();
        SpareCpu cpu = SpareCpu.of(facts);
        Map<String, Advice> byPool = new LinkedHashMap<>();
        for (SlotPoolSnapshot pool : facts.pools()) {
            var rules = new PoolRules(pool, facts, minute, cpu);
            rules.mostPressing()
                    .ifPresent(advice ->
                            byPool.put(pool.name(), rules.refuses() ? advice.at(Advice.Level.URGENT) : advice));
        }
        return byPool;
    }

    private static boolean threadsStayedShort(Series series, String pool) {
        int inARow = 0;
        for (Series second : series.seconds(CoreTotals.WAITED_FOR_THREAD)) {
            boolean isShort =
                    second.get(CoreTotals.WAITED_FOR_THREAD, pool) + second.get(CoreTotals.OVERDUE_ROUNDS, pool) > 0;
            inARow = isShort ? inARow + 1 : 0;
            if (inARow == SHORT_OF_THREADS_SECONDS) {
                return true;
            }
        }
        return false;
    }

    private static Stream<OperationRule<?>> entriesOf(Settings settings) {
        return Stream.concat(settings.methods().all().stream(), settings.routes().all().stream());
    }

    /** What the server refused under other limits says nothing about these. */
    private static List<Object> limitsIn(Settings settings) {
        return List.of(
                PoolSettings.of(settings),
                entriesOf(settings).flatMap(rule -> rule.slotLimit().stream()).toList());
    }

    private boolean refuses() {
        return refusals.sum() > arrivals / 100;
    }

    private Optional<Advice> mostPressing() {
        Distribution depth = pool.depth();
        long onePercent = arrivals / 100;

        if (shortOfThreads >= MIN_SHORT_OF_THREADS && shortOfThreads > Math.max(onePercent, foundFull)) {
            return waitsForThreads();
        }
        if (depth.count() == 0 || (arrivals < MIN_ARRIVALS && !refuses())) {
            return Optional.empty();
        }
        Optional<Advice> ofAnEntry = refuses() ? entryLimitRefuses() : Optional.empty();
        if (ofAnEntry.isPresent()) {
            return ofAnEntry;
        }
        long enough = slotsToAdmit(requireNonNull(depth.p99()));
        Integer limit = pool.limit();
        boolean adaptive = pool.mode().equals("adaptive");
        boolean dryRun = pool.wouldWait() != null;
        if (limit != null && (dryRun ? enough > limit : foundFull > onePercent)) {
            return adaptive ? adaptiveLimitReached() : tooSmall(limit, Math.max(enough, limit + 1L));
        }
        if (refuses()) {
            return refusesForAnotherReason();
        }
        long p90 = Math.round(requireNonNull(depth.p90())) - waitingUnderMethodLimits();
        if (limit != null && !adaptive && p90 >= NEAR_LIMIT * limit) {
            return nearSaturation(p90, limit);
        }
        boolean queuesForCores = cpu == SpareCpu.NONE
                && p90 >= CALLS_PER_CORE_THAT_QUEUE * Math.max(1, facts.cpu().availableCores());
        return limit == null && isServer && queuesForCores ? needsALimit(p90) : Optional.empty();
    }

    /**
     * Depth includes calls that wait under a method's limit, and those say nothing about the pool's size. Returns the most that they
     * can add to its 90th percentile: for a tenth of the time, no more than ten times the mean number can have waited.
     */
    private long waitingUnderMethodLimits() {
        Distribution waits = pool.waitMicros();
        double meanWaiting = waits.count() * requireNonNullElse(waits.mean(), 0.0) / 1e6 / seconds;
        return Math.min(foundMethodFull, pool.waiting() + Math.round(10 * meanWaiting));
    }

    /** An arrival that finds this depth needs one slot more. Above 64, a percentile may be up to 2% low. */
    private static long slotsToAdmit(double depth) {
        return (long) Math.ceil(depth <= 64 ? depth : depth * 1.02) + 1;
    }

    private Optional<Advice> tooSmall(int limit, long enough) {
        String finding = "Over 1% of arrivals in the last minute found the limit of " + limit + " reached.";
        if (refusals.sum() > 0) {
            // Refused callers never added to the depth and waiters added too much, so the need may lie on either side.
            return raise(
                    finding + " " + describeRefusals(),
                    "Raise " + property() + " in steps towards " + enough + ", until the refusals stop."
                            + queueRemedy(),
                    setLimit(Math.min(enough, 2L * limit)));
        }
        return raise(
                finding,
                "Set " + property() + " to " + enough + ", which would have let 99% of them through without waiting."
                        + (enough > 2L * limit
                                ? " That counts the queue that the limit itself caused, so less may do."
                                : ""),
                setLimit(enough));
    }

    /** Waiting is what an adaptive limit is for, so only refusals are news. */
    private Optional<Advice> adaptiveLimitReached() {
        if (refusals.sum() == 0) {
            return Optional.empty();
        }
        return raise(
                "Over 1% of arrivals in the last minute found the adaptive limit reached. " + describeRefusals()
                        + " Now: " + pool.limitReason(),
                "The adaptive limit refuses only for a bottleneck. Enlarge that, or add instances." + queueRemedy(),
                Map.of());
    }

    /** Returns a finding if the key that refused most is the limit of some methods or routes. */
    private Optional<Advice> entryLimitRefuses() {
        return refusing.flatMap(most -> entriesOf(facts.settings())
                .filter(rule -> rule.slotLimit().map(SlotLimit::key).equals(Optional.of(most.key())))
                .findFirst()
                .flatMap(rule -> entryLimitRefuses(rule, most.refused())));
    }

    private Optional<Advice> entryLimitRefuses(OperationRule<?> rule, long refused) {
        SlotLimit limit = rule.slotLimit().orElseThrow();
        Map<String, String> doubled = new LinkedHashMap<>();
        if (rule.entry().label() != null) {
            doubled.put(
                    limit.key().replaceFirst("limit$", "match"), rule.match().toString());
            doubled.put(limit.key(), Long.toString(2L * limit.slots()));
        }
        return raise(
                "In the last minute rpc-resources." + limit.key() + ", which is " + limit.slots() + ", refused "
                        + refused + " calls of " + rule.match() + " (" + arrivals + " arrived at the server).",
                "Raise that limit." + queueRemedy(),
                doubled);
    }

    private Optional<Advice> refusesForAnotherReason() {
        return Optional.of(new Advice(
                subject(),
                "In the last minute " + describeRefusals(),
                (isServer ? "See which methods or routes were refused." : "Check " + property() + ", and its queue.")
                        + queueRemedy(),
                Map.of()));
    }

    private Optional<Advice> nearSaturation(long p90, int limit) {
        long roomy = Math.max(limit + 1, 2 * p90);
        return raise(
                "Near saturation: one arrival in ten found " + p90 + " or more of the " + limit
                        + " slots taken in the last minute.",
                "Before traffic grows, raise " + property() + " to " + roomy + ", or add an instance.",
                setLimit(roomy));
    }

    private Optional<Advice> waitsForThreads() {
        String finding = "In the last minute " + shortOfThreads + " calls have waited over "
                + TimeUnit.NANOSECONDS.toMillis(ThreadWaiters.OVERDUE_NANOS)
                + " ms for a thread: of the gRPC server's executor, of the servlet container, or a carrier of virtual threads.";
        String enlarge = cpu == SpareCpu.NONE
                ? "The CPU is saturated, so add instances or cores, or make the costliest methods cheaper."
                : "If handlers mostly wait for something that has room, give the server more threads.";
        if (pool.limit() != null) {
            return Optional.of(new Advice(
                    subject(), finding + (refusals.sum() > 0 ? " " + describeRefusals() : ""), enlarge, Map.of()));
        }
        return Optional.of(new Advice(
                subject(),
                finding + " With no limit, important calls wait there with the rest.",
                "Set " + property() + " to adaptive, and give important methods a priority. " + enlarge,
                setLimit("adaptive")));
    }

    private Optional<Advice> needsALimit(long p90) {
        return Optional.of(new Advice(
                subject(),
                "The CPU is saturated, and one call in ten found " + p90
                        + " or more others running. With no limit, important calls slow down with the rest.",
                "Set " + property()
                        + " to adaptive, and give important methods a priority under rpc-resources.methods.",
                setLimit("adaptive")));
    }

    private String describeRefusals() {
        return refusals.sum() + " of " + arrivals + " arrivals were refused"
                + refusing.map(most -> " under rpc-resources." + most.key()).orElse("") + ", mostly because "
                + refusals.largest().description() + ".";
    }

    /** Returns a further sentence, with a space before it, if a setting of the server's queue did the refusing. */
    private String queueRemedy() {
        if (!isServer) {
            return "";
        }
        PoolSettings slots = PoolSettings.of(facts.settings());
        return switch (refusals.largest()) {
            case QUEUE_FULL, EVICTED ->
                " If they come in short bursts, raise rpc-resources.slots.queue-capacity from " + slots.queueCapacity()
                        + ", or slots.queue-bytes for large requests.";
            case MAX_WAIT ->
                " If callers can wait longer, raise rpc-resources.slots.max-wait from "
                        + ValueType.TIME.format(slots.maxWait()) + ".";
            case DEADLINE, OVERLOAD, NO_FREE_SLOT, SHUTDOWN, CPU_LIMIT, CALLS_PER_SECOND -> "";
        };
    }

    private Map<String, String> setLimit(Object value) {
        return isServer ? Map.of("slots.limit", value.toString()) : Map.of();
    }

    private String property() {
        return isServer ? "rpc-resources.slots.limit" : "the limit given to slots().pool()";
    }

    private String subject() {
        return "pool " + pool.name();
    }

    private Optional<Advice> raise(String finding, String suggestion, Map<String, String> settings) {
        return Optional.of(cpu.advise(subject(), finding, suggestion, settings));
    }
}
