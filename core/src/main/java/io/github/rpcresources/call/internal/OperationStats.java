package io.github.rpcresources.call.internal;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OperationAccount;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.BucketLayout;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.util.internal.Nanos;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The live figures of one served method or route. */
public final class OperationStats {
    private final String name;
    private final @Nullable String type;
    private final boolean route;
    private final @Nullable OperationAccount account;
    private final StripedHistogram waitNanos;
    private final TrafficCounters traffic = new TrafficCounters();
    private final LongAdder unbound = new LongAdder();
    private final LongAdder ended = new LongAdder();
    /** Only the reasons that have come up. */
    private final Map<RefusalReason, LongAdder> rejected = new ConcurrentHashMap<>(2);

    private final LongAdder stopped = new LongAdder();
    private final LongAdder wouldStop = new LongAdder();
    private final LongAdder outlivedSlot = new LongAdder();
    private final LongAdder ranPastLimit = new LongAdder();
    private volatile Priority latestPriority = Priority.NORMAL;
    private volatile boolean hidesAdmission;
    private volatile long handlerNanos;

    /** A route has no type. */
    public OperationStats(String name, @Nullable String type, boolean route, Ledger ledger, SlidingWindows windows) {
        this.name = name;
        this.type = type;
        this.route = route;
        this.account = ledger.isEnabled() ? ledger.newOperation(name, traffic, route) : null;
        this.waitNanos = windows.histogram();
    }

    boolean isRoute() {
        return route;
    }

    void countUnbound(int change) {
        unbound.add(change);
    }

    /** Returns the calls under way that count nowhere yet, and began with this as their fallback. */
    long unbound() {
        return unbound.sum();
    }

    void countStart() {
        traffic.countCall();
    }

    void countEnd() {
        ended.increment();
    }

    public void countRejected(RefusalReason reason) {
        rejected.computeIfAbsent(reason, first -> new LongAdder()).increment();
    }

    void countStopped() {
        stopped.increment();
    }

    public long stopped() {
        return stopped.sum();
    }

    void countWouldStop() {
        wouldStop.increment();
    }

    /** Returns the calls that went past a budget in a dry run. */
    public long wouldStop() {
        return wouldStop.sum();
    }

    void countOutlivedSlot() {
        outlivedSlot.increment();
    }

    /** Returns the calls whose handlers seem to have worked on after their slots had gone back. */
    public long outlivedSlot() {
        return outlivedSlot.sum();
    }

    void countRanPastLimit() {
        ranPastLimit.increment();
    }

    /** Returns the callbacks of open streams that found no slot free, and ran all the same. */
    public long ranPastLimit() {
        return ranPastLimit.sum();
    }

    public boolean streams() {
        return type != null && !type.equals("unary");
    }

    /** Returns whether the client streams. */
    public boolean takesAStream() {
        return streams() && !"server-streaming".equals(type);
    }

    public TrafficCounters traffic() {
        return traffic;
    }

    public String name() {
        return name;
    }

    /** Returns the method's CPU and allocation, or null while the ledger is off. */
    public @Nullable OperationAccount account() {
        return account;
    }

    public StripedHistogram waitNanos() {
        return waitNanos;
    }

    public long calls() {
        return traffic.calls();
    }

    public long inFlight() {
        long endedSoFar = ended.sum(); // Read first, so that the difference is never negative.
        return traffic.calls() - endedSoFar;
    }

    public long rejected() {
        return rejected.values().stream().mapToLong(LongAdder::sum).sum();
    }

    public Map<RefusalReason, Long> rejectedByReason() {
        Map<RefusalReason, Long> counts = new EnumMap<>(RefusalReason.class);
        rejected.forEach((reason, count) -> counts.put(reason, count.sum()));
        return Collections.unmodifiableMap(counts);
    }

    public long messages() {
        return traffic.messages();
    }

    public @Nullable String type() {
        return type;
    }

    /** A route has no one priority, and shows that with which its latest request came to admission. */
    void notePriority(Priority latest) {
        if (latestPriority != latest) {
            latestPriority = latest;
        }
    }

    public long unmeasuredCalls() {
        return account == null ? ended.sum() : account.unmeasuredCalls();
    }

    /** Returns whether a call has met admission behind a handler that could not be looked into. */
    public boolean hidesAdmission() {
        return hidesAdmission;
    }

    public void noteHiddenAdmission() {
        hidesAdmission = true;
    }

    /** Returns how long its handler usually keeps a thread, or 0. That is measured only while threads may be short. */
    public long handlerNanos() {
        return handlerNanos;
    }

    /** Follows the mean, but one pause moves it little. A race loses a sample. */
    public void recordHandlerNanos(long nanos) {
        long mean = handlerNanos;
        long credible = Math.min(nanos, 4 * Math.max(mean, 1_000_000));
        handlerNanos = Math.max(1, mean == 0 ? credible : mean + (credible - mean) / 16);
    }

    public Figures.Totals totals() {
        return account == null
                ? new Figures.Totals(name, calls(), rejected(), calls(), 0, 0)
                : new Figures.Totals(
                        name,
                        calls(),
                        rejected(),
                        account.unmeasuredCalls() + account.estimatedCalls(),
                        account.cpuNanos(),
                        account.allocatedBytes());
    }

    public MethodSnapshot snapshot(Priority priority, @Nullable Boolean batched) {
        Map<RefusalReason, Long> refusals = rejectedByReason();
        Double cpuSeconds = account == null ? null : account.knownCpuSeconds();
        return new MethodSnapshot(
                name,
                type,
                priority,
                calls(),
                inFlight(),
                refusals.values().stream().mapToLong(Long::longValue).sum(),
                messages(),
                unmeasuredCalls(),
                cpuSeconds,
                account == null || cpuSeconds == null ? null : account.cores(),
                account == null ? null : account.knownAllocatedBytes(),
                account == null ? null : Nanos.toSeconds(account.estimatedCpuNanos()),
                account == null ? null : Nanos.toSeconds(account.traffic().estimatedNanos()),
                account == null ? Distribution.EMPTY : account.cpuNanosPerCall().lastMinuteMicros(),
                waitNanos.lastMinuteMicros(),
                account == null || cpuSeconds == null ? null : Nanos.toSeconds(account.abandonedNanos()),
                stopped(),
                wouldStop(),
                refusals,
                batched);
    }

    RouteSnapshot routeSnapshot() {
        MethodSnapshot row = snapshot(latestPriority, null);
        return new RouteSnapshot(
                name,
                row.priority(),
                row.calls(),
                row.inFlight(),
                row.rejected(),
                row.cpuSeconds(),
                row.cores(),
                row.allocatedBytes(),
                row.cpuMicrosPerCall(),
                row.waitMicros(),
                row.rejectedByReason());
    }

    /** There may be hundreds of methods, so each new meter here must earn its place. */
    void declareMethodMeters(Meters all) {
        Meters meters = all.ofMethod(name);
        meters.count("method.calls", "Calls started, refused ones included", this::calls);
        meters.gauge("method.active", "Calls that have not ended", () -> (double) inFlight());
        meters.count("method.rejected", "Calls that got no slot", this::rejected);
        meters.count("method.stopped", "Calls ended by a budget or an operator", this::stopped);
        meters.count("method.messages", "Messages sent and received", this::messages);
        if (account != null) {
            meters.seconds("method.cpu", "CPU time billed to the method", account::cpuNanos);
            meters.seconds(
                    "method.cpu.estimated",
                    "The part of the method's CPU time that was sampled, as on virtual threads",
                    account::estimatedCpuNanos);
            meters.seconds(
                    "method.transport",
                    "Estimate of the method's share of the event loops' CPU time",
                    traffic::estimatedNanos);
            meters.seconds(
                    "method.cpu.abandoned",
                    "The part of the method's CPU time that was used after a cancel, a deadline or a stop",
                    account::abandonedNanos);
            meters.bytes("method.allocated", "Heap allocated by the method", account::allocatedBytes);
            meters.count(
                    "method.unmeasured",
                    "Calls with work that could be neither measured nor estimated",
                    account::unmeasuredCalls);
        }
    }

    /** These are apart from the method's other meters, since they may wait for its first call. */
    void declareMethodHistograms(Meters all) {
        Meters meters = all.ofMethod(name);
        meters.histogram(
                "method.wait",
                "Time that each call waited for a thread and a slot",
                BucketLayout.METHOD_WAIT,
                waitNanos);
        if (account != null) {
            meters.histogram("method.call.cpu", "CPU time of each call", BucketLayout.CPU, account.cpuNanosPerCall());
        }
    }

    /** There may be hundreds of routes too. */
    void declareRouteMeters(Meters all) {
        Meters meters = all.ofRoute(name);
        meters.count("route.calls", "Requests, refused ones included", this::calls);
        meters.gauge("route.active", "Requests that have not ended", () -> (double) inFlight());
        meters.count("route.rejected", "Requests that got no slot", this::rejected);
        if (account != null) {
            meters.seconds("route.cpu", "CPU time billed to the route", account::cpuNanos);
            meters.bytes("route.allocated", "Heap allocated by the route", account::allocatedBytes);
            meters.histogram("route.call.cpu", "CPU time of each request", BucketLayout.CPU, account.cpuNanosPerCall());
        }
    }
}
