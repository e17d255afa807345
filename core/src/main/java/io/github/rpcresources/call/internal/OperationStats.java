package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OperationAccount;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.RefusalCounter;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.internal.OperationTime;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The live figures of one served method, route or job. */
public final class OperationStats {
    private final String name;
    private final @Nullable String type;
    private final OperationKind kind;
    private final boolean housekeeping;
    private final @Nullable OperationAccount account;
    private final StripedHistogram waitNanos;
    private final OperationTime time;
    private final Rate callRate;
    private final TrafficCounters traffic = new TrafficCounters();
    private final LongAdder unbound = new LongAdder();
    private final LongAdder ended = new LongAdder();
    private final RefusalCounter refusals;

    private final LongAdder stopped = new LongAdder();
    private final LongAdder stoppedByBudget = new LongAdder();
    private final LongAdder wouldStop = new LongAdder();
    private final LongAdder outlivedSlot = new LongAdder();
    private final LongAdder ranPastLimit = new LongAdder();
    private volatile Priority latestPriority = Priority.NORMAL;
    private volatile boolean hidesAdmission;
    private volatile long handlerNanos;
    private volatile @Nullable MethodBacklogs backlogs;

    /** Only a method has a type. */
    public OperationStats(
            String name, @Nullable String type, OperationKind kind, Ledger ledger, SlidingWindows windows) {
        this(name, type, kind, kind == OperationKind.METHOD && MethodRegistry.isHousekeeping(name), ledger, windows);
    }

    OperationStats(
            String name,
            @Nullable String type,
            OperationKind kind,
            boolean housekeeping,
            Ledger ledger,
            SlidingWindows windows) {
        this.name = name;
        this.type = type;
        this.kind = kind;
        this.housekeeping = housekeeping;
        this.account = ledger.isEnabled() ? ledger.newOperation(name, traffic, kind) : null;
        this.waitNanos = windows.histogram();
        this.refusals = new RefusalCounter(windows);
        this.time = new OperationTime(windows, account == null ? () -> 0 : account::estimatedWhileOpenNanos);
        this.callRate = windows.rate(traffic::calls);
    }

    public OperationKind kind() {
        return kind;
    }

    /** Returns whether its calls only ask about the server, as health checks, reflection and Actuator's requests do. */
    public boolean isHousekeeping() {
        return housekeeping;
    }

    /** Returns false for jobs and housekeeping, which go on even if no client can reach the server. */
    public boolean isTraffic() {
        return kind != OperationKind.JOB && !housekeeping;
    }

    public OperationTime time() {
        return time;
    }

    double callsPerSecond() {
        return callRate.perNano() * 1e9;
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

    public RefusalCounter refusals() {
        return refusals;
    }

    /** Streams that backpressure ends have figures of their own. */
    void countStopped(Ending reason) {
        if (!reason.isForUnsentBytes()) {
            stopped.increment();
        }
        if (reason == Ending.TIMEOUT || reason == Ending.MAX_CPU) {
            stoppedByBudget.increment();
        }
    }

    /** Returns the part of {@link #stopped} that no operator asked for. */
    public long stoppedByBudget() {
        return stoppedByBudget.sum();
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

    /** Returns the figures of the method's unsent replies, which it has from the first time that they are asked for. */
    public MethodBacklogs backlogsIn(Backlogs all) {
        MethodBacklogs known = backlogs;
        if (known == null) {
            known = all.served(name);
            backlogs = known;
        }
        return known;
    }

    @Nullable
    MethodBacklogs backlogs() {
        return backlogs;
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
        return refusals.total();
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

    Priority latestPriority() {
        return latestPriority;
    }

    long unmeasuredAllocationCalls() {
        return account == null ? ended.sum() : account.unmeasuredAllocationCalls();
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
}
