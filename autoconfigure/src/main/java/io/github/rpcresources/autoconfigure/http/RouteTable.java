package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.autoconfigure.internal.RouteRule;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    record Settings(@Nullable Priority priority, @Nullable MethodLimit limit, SlotMode slot) {}

    private final DefaultSlotPool pool;
    private volatile List<Rule> rules = List.of();

    RouteTable(DefaultSlotPool pool) {
        this.pool = pool;
    }

    /** Takes the routes with the most specific first, from one thread at a time. A match's limit keeps the slots held under it. */
    void configure(List<RouteRule> routes) {
        Map<String, MethodLimit> oldLimits = new HashMap<>();
        for (Rule rule : rules) {
            if (rule.limit != null) {
                oldLimits.put(rule.match.shape(), rule.limit);
            }
        }
        List<Rule> next = new ArrayList<>();
        for (RouteRule route : routes) {
            MethodLimit limit = route.limit() == null
                    ? null
                    : sized(oldLimits.remove(route.match().shape()), route.limit());
            next.add(new Rule(route.match(), route.priority(), limit, route.slot()));
        }
        rules = List.copyOf(next);
        oldLimits.values().forEach(MethodLimit::lift);
        pool.serveWaiters();
    }

    private MethodLimit sized(@Nullable MethodLimit old, int slots) {
        if (old == null) {
            return pool.methodLimit(slots);
        }
        old.resize(slots);
        return old;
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
        return new Settings(priority, limit, slot != null ? slot : SlotMode.AUTO);
    }
}
