package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.autoconfigure.internal.RouteRule;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** The configured routes. Each setting of a request comes from the most specific match that gives it. */
final class RouteTable {
    private record Rule(
            RouteMatch match,
            @Nullable Priority priority,
            @Nullable MethodLimit limit,
            @Nullable SlotMode slot) {}

    /**
     * What applies to one request.
     *
     * @param limit shared by all the requests that get it from the same entry
     */
    record Settings(Priority priority, @Nullable MethodLimit limit, SlotMode slot) {}

    private final List<Rule> rules;

    /** Takes the routes with the most specific first. */
    RouteTable(List<RouteRule> routes, DefaultSlotPool pool) {
        this.rules = routes.stream()
                .map(route -> new Rule(
                        route.match(),
                        route.priority(),
                        route.limit() == null ? null : pool.methodLimit(route.limit()),
                        route.slot()))
                .toList();
    }

    Settings settingsFor(String method, PathContainer path) {
        Priority priority = null;
        MethodLimit limit = null;
        SlotMode slot = null;
        for (Rule rule : rules) {
            if (rule.match.matches(method, path)) {
                priority = priority != null ? priority : rule.priority;
                limit = limit != null ? limit : rule.limit;
                slot = slot != null ? slot : rule.slot;
            }
        }
        return new Settings(priority != null ? priority : Priority.NORMAL, limit, slot != null ? slot : SlotMode.AUTO);
    }
}
