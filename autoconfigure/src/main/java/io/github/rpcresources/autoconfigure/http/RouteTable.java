package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteRule;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
    record Settings(@Nullable Priority priority, @Nullable String limit, SlotMode slot) {}

    /** The name of an entry's cap is made once, and stays the same when only the entry's label changes. */
    private record Entry(RouteRule rule, @Nullable String limit) {}

    private final Consumer<Map<String, Integer>> limitSetter;
    private volatile List<Entry> entries = List.of();

    RouteTable(Consumer<Map<String, Integer>> limitSetter) {
        this.limitSetter = limitSetter;
    }

    /** Takes the routes with the most specific first, from one thread at a time. */
    void configure(List<RouteRule> rules) {
        Map<String, Integer> limits = new HashMap<>();
        List<Entry> next = new ArrayList<>();
        for (RouteRule rule : rules) {
            String limit = null;
            if (rule.limit() != null) {
                limit = rule.match().shape();
                limits.put(limit, rule.limit());
            }
            next.add(new Entry(rule, limit));
        }
        limitSetter.accept(limits);
        entries = List.copyOf(next);
    }

    Settings settingsFor(String method, PathContainer path) {
        Priority priority = null;
        String limit = null;
        SlotMode slot = null;
        for (Entry entry : entries) {
            if (entry.rule.match().matches(method, path)) {
                priority = priority != null ? priority : entry.rule.priority();
                limit = limit != null ? limit : entry.limit;
                slot = slot != null ? slot : entry.rule.slot();
            }
        }
        return new Settings(priority, limit, slot != null ? slot : SlotMode.AUTO);
    }
}
