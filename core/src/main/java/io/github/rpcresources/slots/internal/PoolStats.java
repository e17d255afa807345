package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.metrics.internal.BucketLayout;
import io.github.rpcresources.metrics.internal.HistogramContents;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.internal.limit.Allowance;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what happens in one pool, and shows it. Reading changes nothing, and holds up no ticket. */
public final class PoolStats {
    /** The reasons for which a pool refuses. */
    public static final List<RefusalReason> REASONS = Stream.of(RefusalReason.values())
            .filter(reason -> !reason.isForCap())
            .toList();

    /** The key of the server pool's limit. */
    public static final String SERVER_LIMIT = "slots.limit";

    private final String name;
    private final Occupancy occupancy;
    private final Supplier<PoolRegime> regimeNow;
    private final RefusalLog log;
    private final ThreadWaiters threadWaiters;

    private final StripedHistogram depth;
    private final StripedHistogram waitNanos;
    private final AtomicLong foundFull = new AtomicLong();
    private final AtomicLong waited = new AtomicLong();
    private final RefusalCounter refusals;
    private final LongAdder waitedForThread = new LongAdder();
    private final LongAdder wouldWait = new LongAdder();
    private final LongAdder wouldReject = new LongAdder();

    PoolStats(String name, Occupancy occupancy, Supplier<PoolRegime> regimeNow, SlidingWindows windows) {
        this.name = name;
        this.occupancy = occupancy;
        this.regimeNow = regimeNow;
        this.threadWaiters = new ThreadWaiters(occupancy);
        this.log = new RefusalLog(name);
        this.depth = windows.histogram();
        this.waitNanos = windows.histogram();
        this.refusals = new RefusalCounter(windows);
    }

    /** Returns the histogram of the slots in use plus the waiters that each arrival found. */
    public StripedHistogram depth() {
        return depth;
    }

    /** Returns the histogram of each arrival's waits for a thread and for a slot. */
    public StripedHistogram waitNanos() {
        return waitNanos;
    }

    public ThreadWaiters threadWaiters() {
        return threadWaiters;
    }

    void recordWithoutWait(int foundDepth, ThreadWait before) {
        recordDepth(foundDepth, before);
        recordWait(0, before);
    }

    /** Those that a call found as it arrived may have gone by the time that it has a thread to ask on. */
    void recordDepth(int foundDepth, ThreadWait before) {
        depth.record(Math.max(foundDepth, before.foundDepth));
    }

    void recordWait(long nanos, ThreadWait before) {
        waitNanos.record(nanos + before.nanos);
        if (before.nanos + (before.gaveUpThread ? nanos : 0) >= ThreadWaiters.OVERDUE_NANOS) {
            waitedForThread.increment();
        }
    }

    void countFoundFull() {
        foundFull.incrementAndGet();
    }

    void countWaited() {
        waited.incrementAndGet();
    }

    public RefusalCounter refusals() {
        return refusals;
    }

    /** Counts the refusal of a ticket, and tells it which key refused. */
    void countRejected(Ticket ticket, RefusalReason reason) {
        boolean byALimit = reason != RefusalReason.SHUTDOWN && ticket.deadlineInNanos() > 0;
        ticket.refusingKey = byALimit ? keyThatHolds(ticket.caps()) : null;
        countRejected(reason, ticket.refusingKey);
    }

    void countRejected(RefusalReason reason, @Nullable String key) {
        refusals.count(reason, key);
        log.note(reason);
    }

    /** Returns the property whose limit holds such calls back now. The app's own pools have none. */
    @Nullable
    String keyThatHolds(Caps caps) {
        PoolRegime regime = regimeNow.get();
        boolean limited = regime.settings().limited();
        int free = limited && occupancy.isShortOfThreads() ? 0 : regime.slots() - occupancy.inUse();
        if (caps.isMethodLimitTightest(regime.slots(), free)) {
            return requireNonNull(caps.methodLimit()).key();
        }
        return limited && name.equals(SlotPoolRegistry.SERVER) ? SERVER_LIMIT : null;
    }

    /**
     * Counts what limits that are not enforced would have done to a ticket that has just taken its slot.
     *
     * <p>Whoever runs beyond a limit stands in for a waiter. That is an estimate: it knows nothing of priorities, and
     * calls that really waited would have left the others to finish sooner.
     */
    void countDryRun(Ticket ticket, boolean willWait, int foundDepth, PoolRegime regime) {
        Allowance allowance = ticket.caps().allowance();
        int slots = regime.slots();
        int ahead = foundDepth - slots;
        if (allowance != null && allowance.mayRefuse()) {
            slots = allowance.limit();
            ahead = allowance.running() - slots;
        }
        MethodLimit methodLimit = ticket.workload().methodLimit();
        int aheadUnderMethodLimit = methodLimit == null ? -1 : methodLimit.inUse() - 1 - methodLimit.limit();
        if (methodLimit != null && aheadUnderMethodLimit > ahead) {
            slots = methodLimit.limit();
            ahead = aheadUnderMethodLimit;
        }
        if (ahead >= 0) {
            (willWait && couldWait(ticket, ahead, slots, regime.settings()) ? wouldWait : wouldReject).increment();
            ticket.countDemand();
            if (ticket.caller() != null) {
                ticket.caller().countHeldBackInDryRun();
            }
        }
    }

    private static boolean couldWait(Ticket ticket, int ahead, int slots, PoolSettings settings) {
        long runNanos = ticket.workload().quickRunNanos();
        double waitNanos = (ahead + 1.0) * (double) runNanos / slots;
        return ahead < settings.queueCapacity()
                && (ahead + 1.0) * (double) ticket.heldBytes() <= (double) settings.queueBytes()
                && waitNanos < (double) Math.min(settings.maxWaitNanos(), ticket.deadlineInNanos() - runNanos);
    }

    void logRefusalsIfDue(long now) {
        log.writeIfDue(refusals::total, now);
    }

    /** Returns the arrivals since startup. This adds up the depth histogram, to spare each acquire a counter. */
    public long arrivals() {
        return depth.total().count();
    }

    private Map<RefusalReason, Long> rejectedByReason() {
        Map<RefusalReason, Long> counts = new EnumMap<>(RefusalReason.class);
        REASONS.forEach(reason -> counts.put(reason, 0L));
        counts.putAll(refusals.totalsByReason());
        return Collections.unmodifiableMap(counts);
    }

    PoolFigures figures() {
        // Arrivals are read last, so that no share of them comes out above 1.
        return new PoolFigures(
                regimeNow.get().shownLimit(occupancy.inUse()),
                waited.get(),
                foundFull.get(),
                rejectedByReason(),
                waitedForThread.sum(),
                arrivals());
    }

    SlotPoolSnapshot snapshot() {
        PoolRegime regime = regimeNow.get();
        boolean enforce = regime.settings().enforce();
        Map<RefusalReason, Long> byReason = rejectedByReason();
        long waiters = waited.get();
        Long wouldHaveWaited = enforce ? null : wouldWait.sum();
        Long wouldHaveBeenRefused = enforce ? null : wouldReject.sum();
        // Arrivals are read last here too.
        HistogramContents depths = depth.total();
        return new SlotPoolSnapshot(
                name,
                regime.settings().mode(),
                regime.shownLimit(occupancy.inUse()),
                occupancy.inUse(),
                occupancy.waiting(),
                threadWaiters.count(),
                depths.count(),
                waiters,
                byReason.values().stream().mapToLong(Long::longValue).sum(),
                byReason,
                wouldHaveWaited,
                wouldHaveBeenRefused,
                depth.lastMinute(),
                depths.buckets(BucketLayout.DEPTH.edges()),
                waitNanos.lastMinuteMicros(),
                limitReason(regime),
                refusals.lastMinute(),
                depth.contentsOfLastMinute().buckets(BucketLayout.DEPTH.edges()));
    }

    private @Nullable String limitReason(PoolRegime regime) {
        if (!regime.settings().adaptive()) {
            return null;
        }
        return occupancy.isShortOfThreads()
                ? "Threads are the bottleneck: calls wait for the app's executor, or for carriers of virtual threads."
                : regime.adaptive().reason();
    }

    void declareMeters(Meters all) {
        Meters meters = all.tagged("pool", name);
        meters.optionalGauge(
                "slots.limit", null, "Slots in the pool", () -> regimeNow.get().shownLimit(occupancy.inUse()));
        meters.gauge("slots.used", "Slots in use", occupancy::inUse);
        meters.gauge("slots.waiting", "Callers waiting for a slot", occupancy::waiting);
        if (name.equals(SlotPoolRegistry.SERVER)) {
            meters.gauge("slots.waiting.thread", "Calls waiting for a thread or a carrier", threadWaiters::count);
        }
        meters.count("slots.arrivals", "Callers that asked for a slot", this::arrivals);
        meters.count("slots.waited", "Arrivals that had to wait", waited::get);
        REASONS.forEach(reason -> meters.tagged("reason", reason.key())
                .count("slots.rejected", "Arrivals that got no slot", () -> refusals.total(reason)));
        BooleanSupplier inDryRun = () -> !regimeNow.get().settings().enforce();
        meters.once(
                inDryRun,
                () -> meters.count(
                        "slots.would.wait",
                        "Estimate of the arrivals that an enforced limit would have queued",
                        wouldWait::sum));
        meters.once(
                inDryRun,
                () -> meters.count(
                        "slots.would.reject",
                        "Estimate of the arrivals that an enforced limit would have refused",
                        wouldReject::sum));
        meters.histogram(
                "slots.depth", "Slots in use plus waiters, as each arrival found them", BucketLayout.DEPTH, depth);
        meters.histogram(
                "slots.wait",
                "Time that each arrival waited for a thread and a slot",
                BucketLayout.SLOT_WAIT,
                waitNanos);
    }
}
