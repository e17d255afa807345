package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.MessageCounter;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The live figures of one served method or route. */
public final class MethodStats {
    private final String name;
    private final @Nullable String type;
    private final Supplier<Priority> priority;
    private final @Nullable MethodAccount account;
    private final StripedHistogram waitNanos;
    private final TrafficCounters traffic = new TrafficCounters();
    private final LongAdder ended = new LongAdder();
    /** Only the reasons that have come up. */
    private final Map<RefusalReason, LongAdder> rejected = new ConcurrentHashMap<>(2);

    private final LongAdder stopped = new LongAdder();
    private final LongAdder wouldStop = new LongAdder();
    private final LongAdder outlivedSlot = new LongAdder();
    private final LongAdder ranPastLimit = new LongAdder();
    private volatile boolean hidesAdmission;

    public MethodStats(
            String name, @Nullable String type, Supplier<Priority> priority, Ledger ledger, SlidingWindows windows) {
        this(name, type, priority, ledger.isEnabled() ? ledger::newMethod : null, windows);
    }

    private MethodStats(
            String name,
            @Nullable String type,
            Supplier<Priority> priority,
            @Nullable BiFunction<String, TrafficCounters, MethodAccount> accounts,
            SlidingWindows windows) {
        this.name = name;
        this.type = type;
        this.priority = priority;
        this.account = accounts == null ? null : accounts.apply(name, traffic);
        this.waitNanos = windows.histogram();
    }

    static MethodStats ofRoute(String name, Supplier<Priority> priority, Ledger ledger, SlidingWindows windows) {
        return new MethodStats(name, null, priority, ledger.isEnabled() ? ledger::newRoute : null, windows);
    }

    public void countStart() {
        traffic.countCall();
    }

    public void countEnd() {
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

    /** Returns a counter for one direction of one call. */
    public MessageCounter newMessageCounter() {
        return new MessageCounter(traffic);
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
    public @Nullable MethodAccount account() {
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

    public Priority priority() {
        return priority.get();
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
}
