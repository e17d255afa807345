package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Routes;
import io.github.rpcresources.spi.settings.SlotLimit;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HTTP routes that have been requested. Patterns are the app's and not the callers', and there is a cap besides. */
public final class RouteRegistry implements Routes {
    public static final int MAX_ROUTES = 1000;
    private static final String UNMATCHED = "unmatched";

    private static final Comparator<RouteSnapshot> MOST_CPU_FIRST = Comparator.comparing(
                    RouteSnapshot::cpuSeconds, Comparator.nullsLast(Comparator.<Double>reverseOrder()))
            .thenComparing(RouteSnapshot::name);

    private record Mapping(String method, String pattern) {}

    private final DefaultSlotPool pool;
    private final Function<String, OperationStats> rowMaker;
    private final Function<String, OperationStats> housekeepingRowMaker;
    private final BoundedRegistry<OperationStats> rows;
    private final Map<Mapping, Plan> byMapping = new ConcurrentHashMap<>();
    private volatile NamedLimits limits = NamedLimits.NONE;

    // Made when first needed, so that an app with no HTTP has neither.
    private volatile @Nullable Plan unmatched;

    @GuardedBy("this")
    private @Nullable OperationStats unlistedRow;

    public RouteRegistry(Ledger ledger, SlidingWindows windows, DefaultSlotPool pool) {
        this.pool = pool;
        this.rowMaker = name -> new OperationStats(name, null, OperationKind.ROUTE, ledger, windows);
        this.housekeepingRowMaker = name -> new OperationStats(name, null, OperationKind.ROUTE, true, ledger, windows);
        this.rows = new BoundedRegistry<>(MAX_ROUTES, rowMaker);
    }

    private Plan planFor(OperationStats row) {
        return new Plan(row, null, pool.workload(row.name(), null), false, false, null);
    }

    @Override
    public @Nullable Plan find(String method, String pattern) {
        return byMapping.get(new Mapping(method, pattern));
    }

    @Override
    public Plan get(String method, String pattern) {
        return get(method, pattern, rowMaker);
    }

    @Override
    public Plan getHousekeeping(String method, String pattern) {
        return get(method, pattern, housekeepingRowMaker);
    }

    private Plan get(String method, String pattern, Function<String, OperationStats> maker) {
        Plan known = find(method, pattern);
        if (known != null) {
            return known;
        }
        Plan made = planFor(rows.get(Names.clean(method + " " + (pattern.isEmpty() ? "/" : pattern)), maker));
        return byMapping.size() < 2 * MAX_ROUTES
                ? byMapping.computeIfAbsent(new Mapping(method, pattern), unused -> made)
                : made;
    }

    @Override
    public Plan unmatched() {
        Plan known = unmatched;
        if (known == null) {
            known = planFor(rows.declare(UNMATCHED, rowMaker));
            unmatched = known;
        }
        return known;
    }

    @Override
    public synchronized Plan unlisted() {
        if (unlistedRow == null) {
            unlistedRow = rowMaker.apply("http");
        }
        return planFor(unlistedRow);
    }

    @Override
    public void setLimits(Map<String, SlotLimit> byName) {
        limits = limits.changeTo(byName, pool);
        pool.serveWaiters();
    }

    public boolean hasLimits() {
        return !limits.byName().isEmpty();
    }

    /** Returns the workload under the cap of that name. One that has just gone holds nothing back. */
    Workload limit(Workload workload, String name) {
        return workload.under(limits.get(name));
    }

    /** Returns how many requests are under way that count in no row yet. */
    public long undecided() {
        Plan known = unmatched;
        return known == null ? 0 : known.stats().unbound();
    }

    public BoundedRegistry<OperationStats> rows() {
        return rows;
    }

    /** Returns the figures of the routes that have had a request, most CPU first. */
    public List<RouteSnapshot> snapshot() {
        return rows.all().stream()
                .map(OperationViews::ofRoute)
                .filter(row -> row.calls() > 0 || !row.time().isEmpty())
                .sorted(MOST_CPU_FIRST)
                .toList();
    }

    public void declareMeters(Meters meters) {
        rows.watch(route -> OperationMeters.declareForRoute(route, meters));
    }
}
