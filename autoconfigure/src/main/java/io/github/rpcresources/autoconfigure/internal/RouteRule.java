package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One checked entry under {@code routes}. A null setting is left to a wider match. It needs spring-web. */
public record RouteRule(
        RouteMatch match,
        @Nullable Priority priority,
        @Nullable Integer limit,
        @Nullable SlotMode slot) {

    /** Returns the entries with the most specific first, or throws for the first that cannot work. */
    static List<RouteRule> of(Map<String, RpcResourcesProperties.Route> routes, PropertiesReader reader) {
        List<RouteRule> rules = new ArrayList<>();
        Map<String, String> keysByShape = new HashMap<>();
        routes.forEach((label, route) -> {
            String key = "routes." + label;
            RouteRule rule = of(key, route, reader);
            String earlier = keysByShape.putIfAbsent(rule.match.shape(), key);
            if (earlier != null) {
                throw reader.invalid(
                        key + ".match",
                        PropertiesReader.nameOf(earlier)
                                + " has the same match. Put both entries' settings under one label");
            }
            rules.add(rule);
        });
        rules.sort(Comparator.comparing(RouteRule::match, RouteMatch.MOST_SPECIFIC_FIRST));
        return List.copyOf(rules);
    }

    private static RouteRule of(String key, RpcResourcesProperties.Route route, PropertiesReader reader) {
        RouteMatch match;
        try {
            match = RouteMatch.parse(Objects.requireNonNullElse(route.match(), ""));
        } catch (IllegalArgumentException e) {
            throw reader.invalid(key + ".match", e.getMessage());
        }
        Integer limit = route.limit();
        if (limit != null && limit < 1) {
            throw reader.invalid(key + ".limit", "limit must be at least 1, but was " + limit);
        }
        if (limit != null && route.slot() == SlotMode.NONE) {
            throw reader.invalid(key + ".limit", "With slot: none there is nothing to limit. Remove one of the two");
        }
        return new RouteRule(match, route.priority(), limit, route.slot());
    }
}
