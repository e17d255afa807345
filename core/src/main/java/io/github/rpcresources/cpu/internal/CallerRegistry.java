package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.internal.CallerAccount.Standing;
import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.github.rpcresources.util.internal.Nanos;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The callers that the queue and the report know, in bounded memory, however many names there are.
 *
 * <p>A new name goes into a ring, where later new names overwrite it. If it comes back before that, and passes the
 * {@link Probation}, it is established: it gets a place of its own in the queue, and is dropped only once it has been idle
 * for a minute while room is short.
 * So invented names displace only each other. A configured caller is established from the start, and for good.
 *
 * <p>Calls and readers share no lock. The monitor keeps the sampler and changes of settings apart.
 */
public final class CallerRegistry {
    static final int MAX_SHOWN = 20;
    static final int MAX_NEW = 1024;
    static final int MAX_ESTABLISHED = 1024;

    /** Some room is kept for heavy callers, which would otherwise take the other newcomers down with them. */
    static final int MAX_WITH_HEAVY = MAX_ESTABLISHED + 128;

    private final SlidingWindows windows;
    private final LongSupplier nanoClock;
    private final Probation probation;
    private final Map<String, CallerAccount> byName = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<@Nullable CallerAccount> ring = new AtomicReferenceArray<>(MAX_NEW);
    private final AtomicInteger ringPosition = new AtomicInteger();
    private final AtomicInteger established = new AtomicInteger();
    private final CallerTotals totals = new CallerTotals();
    private final Rate cores;
    private final Rate calls;
    private final StripedHistogram otherWaitNanos;

    // Apart, so that a flood with no name does not refuse a real caller's first calls.
    private final CallerAccount unnamed;
    private final CallerAccount newcomers;

    private volatile List<CallerRule> rules = List.of();
    private volatile int configured;
    private volatile boolean inUse;
    private volatile boolean anyDropped;

    CallerRegistry(SlidingWindows windows, LongSupplier nanoClock) {
        this.windows = windows;
        this.nanoClock = nanoClock;
        this.probation = new Probation(nanoClock.getAsLong());
        this.unnamed = sharedPlace();
        this.newcomers = sharedPlace();
        this.cores = windows.rate(totals::cpuNanos);
        this.calls = windows.rate(totals::calls);
        this.otherWaitNanos = windows.histogram();
        windows.onSlice(this::endSlice);
    }

    private CallerAccount newAccount(String name) {
        return new CallerAccount(this, name, nanoClock.getAsLong());
    }

    private CallerAccount sharedPlace() {
        CallerAccount place = newAccount(BoundedRegistry.OTHER);
        place.move(Standing.NEW, Standing.ESTABLISHED);
        return place;
    }

    /** Notes that a header or a resolver names callers. Until then, calls have none. */
    public void startNaming() {
        inUse = true;
    }

    /** Returns the account for one call, given raw text from outside or none. Returns null if nothing names callers. */
    public @Nullable CallerAccount forCall(@Nullable String rawName) {
        if (!inUse) {
            return null;
        }
        String name = rawName == null ? "" : Names.cleanAndDistinct(rawName.strip());
        if (name.isEmpty() || name.equals(BoundedRegistry.OTHER)) {
            return unnamed;
        }
        CallerAccount caller = entryFor(name);
        caller.noteVisit();
        return caller;
    }

    CallerAccount entryFor(String name) {
        CallerAccount known = byName.get(name);
        return known != null ? known : addNew(name);
    }

    CallerAccount placeOf(String name) {
        CallerAccount known = byName.get(name);
        return known != null && known.isEstablished() ? known : newcomers;
    }

    private CallerAccount addNew(String name) {
        CallerAccount fresh = newAccount(name);
        CallerAccount raced = byName.putIfAbsent(name, fresh);
        if (raced != null) {
            return raced;
        }
        CallerAccount overwritten = ring.getAndSet(ringPosition.getAndIncrement() & (MAX_NEW - 1), fresh);
        if (overwritten != null && overwritten.move(Standing.NEW, Standing.DROPPED)) {
            forget(overwritten);
        }
        return fresh;
    }

    private void forget(CallerAccount dropped) {
        anyDropped = true;
        byName.remove(dropped.name(), dropped);
    }

    void establishAfterProbation(CallerAccount caller, long firstSeenNanos) {
        if (hasFewerThan(MAX_ESTABLISHED) && probation.pass(firstSeenNanos, nanoClock.getAsLong())) {
            establish(caller);
        }
    }

    void establishAsHeavy(CallerAccount caller) {
        if (hasFewerThan(MAX_WITH_HEAVY)) {
            establish(caller);
        }
    }

    /** Calls that race here may each take the last place. */
    private boolean hasFewerThan(int most) {
        return established.get() < most + configured;
    }

    private void establish(CallerAccount caller) {
        if (caller.move(Standing.NEW, Standing.ESTABLISHED)) {
            established.incrementAndGet();
            caller.keepWaitsIn(windows.histogram());
        }
    }

    /** Puts these rules in force, in place of all earlier ones. The rule for {@code other} is for both shared places. */
    public synchronized void configure(List<CallerRule> next) {
        rules = next;
        Map<String, CallerRule> wanted = next.stream().collect(Collectors.toMap(CallerRule::name, rule -> rule));
        configured = wanted.size();
        CallerRule other = wanted.remove(BoundedRegistry.OTHER);
        unnamed.configure(other);
        newcomers.configure(other);
        wanted.keySet().forEach(this::establishByName);
        byName.forEach((name, caller) -> caller.configure(wanted.get(name)));
    }

    private void establishByName(String name) {
        while (true) {
            CallerAccount caller = byName.computeIfAbsent(name, this::newAccount);
            establish(caller);
            if (caller.isEstablished()) {
                return;
            }
            byName.remove(name, caller); // A new name has just overwritten it.
        }
    }

    private synchronized void endSlice() {
        boolean roomIsShort = established.get() - configured > MAX_ESTABLISHED / 2;
        for (CallerAccount caller : byName.values()) {
            if (roomIsShort
                    && !caller.isConfigured()
                    && caller.totals().lastMinute().isEmpty()
                    && caller.move(Standing.ESTABLISHED, Standing.DROPPED)) {
                forget(caller);
                established.decrementAndGet();
            }
            caller.totals().mark();
        }
        unnamed.totals().mark();
        totals.mark();
    }

    CallerAccount unnamed() {
        return unnamed;
    }

    /** Returns the figures of all callers together, dropped ones included. */
    CallerTotals totals() {
        return totals;
    }

    public RecentCallers lastMinute() {
        Map<String, Sums> named = new HashMap<>();
        byName.forEach((name, caller) -> named.put(name, caller.totals().lastMinute()));
        return new RecentCallers(totals.lastMinute(), unnamed.totals().lastMinute(), named);
    }

    CallerAccount newcomers() {
        return newcomers;
    }

    StripedHistogram otherWaitNanos() {
        return otherWaitNanos;
    }

    private record Row(CallerAccount caller, Sums total, Sums recent) {
        static final Comparator<Row> LIGHTEST_FIRST = Comparator.comparingLong(
                        (Row row) -> row.recent.cpuNanos() + row.recent.demandNanos())
                .thenComparingLong(row -> row.total.cpuNanos());

        Row(CallerAccount caller) {
            this(caller, caller.totals().sinceStart(), caller.totals().lastMinute());
        }
    }

    /** Returns the heaviest callers and the configured ones, and then {@code other}: whatever these leave of the whole. */
    List<CpuSnapshot.Caller> snapshot() {
        List<Row> rows = byName.values().stream()
                .map(Row::new)
                .filter(row -> !row.total.isEmpty())
                .sorted(Row.LIGHTEST_FIRST.reversed())
                .toList();
        Sums rest = totals.sinceStart();
        RecentCallers minute = lastMinute();
        Sums recentRest = minute.all();
        var scale = new Scale(
                minute,
                minute.heavy().orElse(null),
                cores.perNano() / (double) Math.max(1, recentRest.cpuNanos()),
                calls.perNano() * 1e9 / (double) Math.max(1, recentRest.calls()));
        List<CpuSnapshot.Caller> shown = new ArrayList<>();
        for (Row row : rows) {
            if (shown.size() < MAX_SHOWN || row.caller.isConfigured()) {
                shown.add(describe(row, row.caller.waitMicros(), scale));
                rest = rest.minus(row.total);
                recentRest = recentRest.minus(row.recent);
            }
        }
        shown.sort(Comparator.comparingDouble(CpuSnapshot.Caller::cpuSeconds).reversed());
        // The rest alone would not tell: a call that ends during the reading is in it too.
        if (shown.size() < rows.size()
                || anyDropped
                || !unnamed.totals().sinceStart().isEmpty()) {
            shown.add(describe(new Row(unnamed, rest, recentRest), otherWaitNanos.lastMinuteMicros(), scale));
        }
        return List.copyOf(shown);
    }

    /** What turns one caller's sums of the last minute into shares and rates. */
    private record Scale(RecentCallers minute, @Nullable String heavy, double coresPerNano, double ratePerCall) {}

    private CpuSnapshot.Caller describe(Row row, Distribution waitMicros, Scale scale) {
        CallerRule rule = CallerRule.capping(row.caller.name(), rules);
        return new CpuSnapshot.Caller(
                row.caller.name(),
                row.total.calls(),
                Nanos.toSeconds(row.total.cpuNanos()),
                (double) row.recent.cpuNanos() * scale.coresPerNano,
                row.total.rejected(),
                waitMicros,
                row.caller.weight(),
                (double) row.recent.calls() * scale.ratePerCall,
                row.recent.rejected(),
                rule == null || !rule.limitsCpu() ? null : rule.cpuLimit().toString(),
                rule == null || Double.isInfinite(rule.callsPerSecond()) ? null : rule.callsPerSecond(),
                scale.minute.demandShare(row.recent),
                row.caller.name().equals(scale.heavy),
                CallerRule.entryFor(row.caller.name(), rules));
    }
}
