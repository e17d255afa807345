package io.github.rpcresources.benchmarks.overload;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What guards the app. A row adds to its configuration only what the {@link Setup} says. */
enum Contender {
    STOCK("Stock"),
    NETFLIX("Netflix"),
    OURS("Ours");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    List<Class<?>> beans(Setup setup) {
        return this == NETFLIX && setup.hasLimit() ? List.of(NetflixLimiter.class) : List.of();
    }

    Map<String, Object> properties(Setup setup) {
        if (this != OURS) {
            return Map.of("rpc-resources.enabled", false);
        }
        Map<String, Object> properties = new HashMap<>(setup.ourProperties());
        properties.put("rpc-resources.slots.limit", setup.hasLimit() ? "adaptive" : "unlimited");
        properties.put("rpc-resources.slots.pace-streams", setup.hasLimit());
        properties.put("rpc-resources.methods.async.slot", "until-closed");
        if (setup.hasHttp()) {
            properties.put("rpc-resources.http.admission", true);
            properties.put("rpc-resources.routes.job.match", "GET /" + Route.HTTP.path);
            properties.put("rpc-resources.routes.job.priority", "low");
            properties.put("rpc-resources.routes.critical.match", "GET /" + Route.CRITICAL_HTTP.path);
            properties.put("rpc-resources.routes.critical.priority", "critical");
        }
        for (Route route : List.of(Route.CRITICAL, Route.LOW, Route.ASYNC, Route.STREAM)) {
            String entry = "rpc-resources.methods." + route.name().toLowerCase(Locale.ROOT);
            properties.put(entry + ".match", route.path);
            properties.put(entry + ".priority", route == Route.CRITICAL ? "critical" : "low");
        }
        return properties;
    }
}
