package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.SlotLimit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** The configured routes. Each setting of a request comes from the most specific match that gives it. */
final class RouteTable {
    /**
     * What applies to one request.
     *
     * @param limit the name of a cap, which all the requests share that get it from the same entry
     */
    record Treatment(@Nullable Priority priority, @Nullable String limit, SlotMode slot) {}

    /** The name of a match's cap is made once, and stays the same when only the entry's label changes. */
    private record Rules(OperationRules<RouteMatch> rules, Map<RouteMatch, String> limitNames) {}

    private final Consumer<Map<String, SlotLimit>> limitSetter;
    private volatile Rules routes = new Rules(OperationRules.none(), Map.of());

    RouteTable(Consumer<Map<String, SlotLimit>> limitSetter) {
        this.limitSetter = limitSetter;
    }

    /** Takes other routes, from one thread at a time. */
    void configure(OperationRules<RouteMatch> rules) {
        Map<String, SlotLimit> limits = new HashMap<>();
        Map<RouteMatch, String> limitNames = new HashMap<>();
        for (OperationRule<RouteMatch> rule : rules.all()) {
            rule.slotLimit()
                    .ifPresent(limit -> limits.put(limitNames.computeIfAbsent(rule.match(), RouteMatch::shape), limit));
        }
        limitSetter.accept(limits);
        routes = new Rules(rules, limitNames);
    }

    Treatment treatmentOf(String method, PathContainer path) {
        Rules current = routes;
        OperationRules<RouteMatch> rules = current.rules.matching(match -> match.matches(method, path));
        OperationRule<RouteMatch> limiting = rules.firstGiving(OperationRule::limit);
        return new Treatment(
                rules.first(OperationRule::priority),
                limiting == null ? null : current.limitNames.get(limiting.match()),
                rules.slot());
    }
}
