package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.internal.CallerRule;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the {@link CallerRegistry}. Any thread may use it, with no lock. A call may go on using one that the
 * registry has dropped, and then queues with whichever entry has its name now.
 */
public final class CallerAccount {
    /** An invented name is used once or twice. A real caller comes back, or has a stream that does. */
    private static final int VISITS_TO_ESTABLISH = 3;

    private static final long CPU_NANOS_TO_ESTABLISH = 500_000_000;

    enum Standing {
        NEW,
        ESTABLISHED,
        DROPPED
    }

    private final CallerRegistry registry;
    private final String name;
    private final long firstSeenNanos;
    private final CallerTotals totals = new CallerTotals();
    private final AtomicReference<Standing> standing = new AtomicReference<>(Standing.NEW);
    private final AtomicInteger visits = new AtomicInteger();
    private volatile @Nullable CallerRule rule;

    /** Made once the caller is established, so that a stream of new names makes none. */
    private volatile @Nullable StripedHistogram waitNanos;

    CallerAccount(CallerRegistry registry, String name, long now) {
        this.registry = registry;
        this.name = name;
        this.firstSeenNanos = now;
    }

    public String name() {
        return name;
    }

    public double weight() {
        CallerRule own = rule;
        return own == null ? CallerRule.DEFAULT_WEIGHT : own.weight();
    }

    /** Returns the account under which this caller queues: its own, or the one that all newcomers share. */
    public CallerAccount place() {
        if (isEstablished()) {
            return this;
        }
        return standing.get() == Standing.DROPPED ? registry.placeOf(name) : registry.newcomers();
    }

    /** The caller has begun a call, or a stream of its has come for a turn. */
    public void noteVisit() {
        if (standing.get() == Standing.DROPPED) {
            registry.entryFor(name).countVisit();
        } else {
            countVisit();
        }
    }

    private void countVisit() {
        if (standing.get() == Standing.NEW && visits.incrementAndGet() >= VISITS_TO_ESTABLISH) {
            registry.establishAfterProbation(this, firstSeenNanos);
        }
    }

    public void add(int calls, long cpuNanos) {
        totals.add(calls, cpuNanos);
        registry.totals().add(calls, cpuNanos);
        if (standing.get() == Standing.NEW && totals.cpuNanos() >= CPU_NANOS_TO_ESTABLISH) {
            registry.establishAsHeavy(this);
        }
    }

    public void countRejected(boolean byCap) {
        totals.countRejected(byCap);
        registry.totals().countRejected(byCap);
    }

    public void countHeldBackInDryRun() {
        totals.countHeldBackInDryRun();
        registry.totals().countHeldBackInDryRun();
    }

    /** The caller has asked for about this much of a slot's time, and none was free. */
    public void addDemand(long nanos) {
        totals.addDemand(nanos);
        registry.totals().addDemand(nanos);
    }

    public void recordWait(long nanos) {
        StripedHistogram own = waitNanos;
        (own != null ? own : registry.otherWaitNanos()).record(nanos);
    }

    public CallerTotals totals() {
        return totals;
    }

    Distribution waitMicros() {
        StripedHistogram own = waitNanos;
        return own == null ? Distribution.EMPTY : own.lastMinuteMicros();
    }

    void keepWaitsIn(StripedHistogram histogram) {
        waitNanos = histogram;
    }

    boolean isEstablished() {
        return standing.get() == Standing.ESTABLISHED;
    }

    @CanIgnoreReturnValue
    boolean move(Standing from, Standing to) {
        return standing.compareAndSet(from, to);
    }

    boolean isConfigured() {
        return rule != null;
    }

    void configure(@Nullable CallerRule next) {
        rule = next;
    }
}
