package io.github.rpcresources.internal;

import io.github.rpcresources.RouteSnapshot;
import io.github.rpcresources.call.internal.Route;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HTTP routes that have been requested. Patterns are the app's and not the callers', and there is a cap besides. */
public final class RouteRegistry {
    public static final int MAX_ROUTES = 1000;

    private static final String UNMATCHED = "unmatched";

    private static final Comparator<RouteSnapshot> MOST_CPU_FIRST = Comparator.comparing(
                    RouteSnapshot::cpuSeconds, Comparator.nullsLast(Comparator.<Double>reverseOrder()))
            .thenComparing(RouteSnapshot::name);

    private record Mapping(String method, String pattern) {}

    private final Function<String, Route> maker;
    private final BoundedRegistry<Route> rows;
    private final Map<Mapping, Route> byMapping = new ConcurrentHashMap<>();
    private volatile @Nullable Route unmatched;

    RouteRegistry(Ledger ledger, SlidingWindows windows) {
        this.maker = name -> new Route(name, ledger, windows);
        this.rows = new BoundedRegistry<>(MAX_ROUTES, maker);
    }

    /** Returns the row of a mapping that has one already. That takes no lock, and registers no meter. */
    public @Nullable Route find(String method, String pattern) {
        return byMapping.get(new Mapping(method, pattern));
    }

    public Route get(String method, String pattern) {
        Route route = find(method, pattern);
        if (route == null) {
            route = rows.get(Names.clean(method + " " + (pattern.isEmpty() ? "/" : pattern)));
            if (byMapping.size() < 2 * MAX_ROUTES) {
                byMapping.put(new Mapping(method, pattern), route);
            }
        }
        return route;
    }

    /** Returns the row for requests that reach no handler. */
    public Route unmatched() {
        Route route = unmatched;
        if (route == null) {
            route = rows.declare(UNMATCHED, maker);
            unmatched = route;
        }
        return route;
    }

    /** Returns how many requests are under way that count in no row yet. */
    public long undecided() {
        Route route = unmatched;
        return route == null ? 0 : route.undecided();
    }

    /** Makes a route that has no row and no meters. */
    public Route unlisted() {
        return maker.apply("http");
    }

    public BoundedRegistry<Route> rows() {
        return rows;
    }

    /** Returns the figures of the routes that have had a request, most CPU first. */
    public List<RouteSnapshot> snapshot() {
        return rows.all().stream()
                .map(route -> route.stats().routeSnapshot())
                .filter(row -> row.calls() > 0)
                .sorted(MOST_CPU_FIRST)
                .toList();
    }

    void declareMeters(Meters meters) {
        rows.watch(route -> route.stats().declareRouteMeters(meters));
    }
}
