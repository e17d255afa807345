package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.internal.Engine;
import io.micrometer.core.instrument.Tags;

/** The meters of each HTTP route. There may be hundreds of routes, so each new meter here must earn its place. */
final class RouteMeters {
    private RouteMeters() {}

    static void bind(Engine engine, Meters meters) {
        engine.routes().rows().watch(route -> {
            MethodStats stats = route.stats();
            Tags tags = tagsOf(stats.name());
            Meters.Source<MethodStats> requests = meters.of(stats, tags);
            requests.count("route.calls", "Requests, refused ones included", MethodStats::calls);
            requests.gauge("route.active", "Requests that have not ended", MethodStats::inFlight);
            requests.count("route.rejected", "Requests that got no slot", MethodStats::rejected);
            MethodAccount account = stats.account();
            if (account != null) {
                Meters.Source<MethodAccount> cost = meters.of(account, tags);
                cost.seconds("route.cpu", "CPU time billed to the route", MethodAccount::cpuNanos);
                cost.bytes("route.allocated", "Heap allocated by the route", MethodAccount::allocatedBytes);
                cost.histogram(
                        "route.call.cpu", "CPU time of each request", BucketLayout.CPU, account.cpuNanosPerCall());
            }
        });
    }

    /** Splits a route's name as OpenTelemetry does. A shared row has its one word in both tags. */
    private static Tags tagsOf(String name) {
        int space = name.indexOf(' ');
        return Tags.of(
                "http.request.method",
                space < 0 ? name : name.substring(0, space),
                "http.route",
                name.substring(space + 1));
    }
}
