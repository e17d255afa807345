package io.github.rpcresources.internal;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.advice.internal.Advisor;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.MethodRule;
import io.github.rpcresources.policy.internal.MethodRules;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.MethodProfile;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.github.rpcresources.util.internal.Names;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The served methods. A fallback registry lets callers invent names, so past a cap on undeclared ones the figures share
 * one row called {@code other}. Priorities, limits and batching still follow each call's real name.
 */
public final class MethodRegistry {
    public static final int MAX_METHODS = 1000;

    private final MethodRules rules;
    private final Ledger ledger;
    private final SlidingWindows windows;
    private final DefaultSlotPool pool;
    private final Batching batching;
    private final BoundedRegistry<MethodStats> stats;
    private final Map<String, MethodPlan> plans = new ConcurrentHashMap<>();
    private final Map<MethodRule, MethodLimit> limits = new HashMap<>();
    private final Map<Optional<MethodLimit>, MethodProfile> sharedProfiles = new ConcurrentHashMap<>();

    MethodRegistry(
            MethodRules rules,
            Ledger ledger,
            SlidingWindows windows,
            DefaultSlotPool pool,
            Batching batching,
            Advisor advisor) {
        this.rules = rules;
        this.ledger = ledger;
        this.windows = windows;
        this.pool = pool;
        this.batching = batching;
        this.stats = new BoundedRegistry<>(
                MAX_METHODS, name -> new MethodStats(name, null, Priority.NORMAL, ledger, windows));
        stats.watch(method -> {
            if (method.streams()) {
                advisor.watchStream(method.name(), method.traffic(), method.account());
            }
        });
        for (MethodRule rule : rules.all()) {
            if (rule.limit() != null) {
                MethodLimit methodLimit = pool.methodLimit(rule.limit());
                limits.put(rule, methodLimit);
                advisor.watchMethodLimit(rule.match(), methodLimit);
            }
        }
    }

    /** Returns the plan for a method. For one seen before, that is a single lock-free look-up. */
    public MethodPlan plan(String name, String type) {
        MethodPlan known = plans.get(name);
        return known != null ? known : newPlan(name, type);
    }

    /** Gives a method that the app serves its own row, before any call and whatever the cap. */
    public void declare(String name, String type) {
        stats.declare(Names.clean(name), rowMaker(type, rules.priority(name)));
    }

    private Function<String, MethodStats> rowMaker(String type, Priority priority) {
        return shown -> new MethodStats(shown, type, priority, ledger, windows);
    }

    private MethodPlan newPlan(String name, String type) {
        Priority priority = rules.priority(name);
        MethodStats row = stats.get(Names.clean(name), rowMaker(type, priority));
        if (!row.name().equals(name)) {
            MethodProfile profile =
                    takesSlot(name) ? sharedProfiles.computeIfAbsent(methodLimit(name), this::newProfile) : null;
            return new MethodPlan(row, priority, profile, batching.covers(name));
        }
        return plans.computeIfAbsent(
                name,
                key -> new MethodPlan(
                        row, priority, takesSlot(name) ? newProfile(methodLimit(name)) : null, batching.covers(name)));
    }

    /** A saturated server is still alive, and must be able to say so. */
    private static boolean takesSlot(String name) {
        return !name.startsWith("grpc.health.") && !name.startsWith("grpc.reflection.");
    }

    private Optional<MethodLimit> methodLimit(String name) {
        return rules.limiting(name).map(limits::get);
    }

    private MethodProfile newProfile(Optional<MethodLimit> methodLimit) {
        return pool.profile(methodLimit.orElse(null));
    }

    public BoundedRegistry<MethodStats> stats() {
        return stats;
    }

    /** Returns the methods' figures, most CPU first. */
    public List<MethodSnapshot> snapshot() {
        return stats.all().stream()
                .map(MethodStats::snapshot)
                .sorted(Comparator.comparing(
                                MethodSnapshot::cpuSeconds, Comparator.nullsLast(Comparator.reverseOrder()))
                        .thenComparing(MethodSnapshot::name))
                .toList();
    }
}
