package io.github.rpcresources.call.internal;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.SlotLimit;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The served methods. A fallback registry lets callers invent names, so past a cap on undeclared ones the figures share
 * one row called {@code other}. Priorities, limits and batching still follow each call's real name.
 *
 * <p>Plans are made anew when the rules change. A method's figures and what the pool has learnt about it stay, and so
 * does the {@link MethodLimit} of a match that still has one, with the slots that are held under it.
 */
public final class MethodRegistry {
    public static final int MAX_METHODS = 1000;

    private static final Comparator<MethodSnapshot> MOST_CPU_FIRST = Comparator.comparing(
                    MethodSnapshot::cpuSeconds, Comparator.nullsLast(Comparator.<Double>reverseOrder()))
            .thenComparing(MethodSnapshot::name);

    private final Ledger ledger;
    private final SlidingWindows windows;
    private final DefaultSlotPool pool;
    private final Predicate<String> batched;
    private final BoundedRegistry<OperationStats> stats;
    private final BoundedRegistry<OperationStats> called;
    private final Map<String, Workload> workloads = new ConcurrentHashMap<>();
    private final Map<Optional<MethodLimit>, Workload> sharedWorkloads = new ConcurrentHashMap<>();
    private volatile Plans plans;

    /** The plans made so far from one set of rules. Swapped whole, so that no plan outlives its rules. */
    private record Plans(
            OperationRules<MethodMatch> rules, boolean enforce, NamedLimits limits, Map<String, Plan> byName) {
        Optional<MethodLimit> limitOf(String name) {
            return Optional.ofNullable(rulesOf(name).firstGiving(OperationRule::limit))
                    .map(rule -> limits.get(rule.match().toString()));
        }

        OperationRules<MethodMatch> rulesOf(String name) {
            return rules.matching(match -> match.matches(name));
        }
    }

    /** {@code batched} tells by its name whether a method's streams are batched. */
    public MethodRegistry(
            OperationRules<MethodMatch> rules,
            Ledger ledger,
            SlidingWindows windows,
            DefaultSlotPool pool,
            Predicate<String> batched) {
        this.ledger = ledger;
        this.windows = windows;
        this.pool = pool;
        this.batched = batched;
        this.stats = new BoundedRegistry<>(
                MAX_METHODS, name -> new OperationStats(name, null, OperationKind.METHOD, ledger, windows));
        this.called = new BoundedRegistry<>(Integer.MAX_VALUE, stats::get);
        this.plans = plansFor(rules, pool.settings().enforce(), NamedLimits.NONE);
    }

    /** Takes other rules, from one thread at a time. The pool's own {@code reconfigure} must follow, to serve waiters. */
    public void reconfigure(OperationRules<MethodMatch> rules, boolean enforce) {
        plans = plansFor(rules, enforce, plans.limits);
        sharedWorkloads
                .keySet()
                .removeIf(limit -> limit.filter(MethodLimit::isLifted).isPresent());
    }

    private Plans plansFor(OperationRules<MethodMatch> rules, boolean enforce, NamedLimits oldLimits) {
        Map<String, SlotLimit> byMatch = new HashMap<>();
        for (OperationRule<MethodMatch> rule : rules.all()) {
            rule.slotLimit().ifPresent(limit -> byMatch.put(rule.match().toString(), limit));
        }
        return new Plans(rules, enforce, oldLimits.changeTo(byMatch, pool), new ConcurrentHashMap<>());
    }

    /**
     * Returns the plan for a method. For one seen before, that is a single lock-free look-up. A call must keep to one
     * plan, so that it returns its slots where it took them.
     */
    public Plan plan(String name, String type) {
        Plans current = plans;
        Plan known = current.byName.get(name);
        return known != null ? known : newPlan(current, name, type);
    }

    /** Gives a method that the app serves its own row, before any call and whatever the cap. */
    public void declare(String name, String type) {
        stats.declare(Names.clean(name), rowMaker(type));
    }

    private Function<String, OperationStats> rowMaker(String type) {
        return shown -> new OperationStats(shown, type, OperationKind.METHOD, ledger, windows);
    }

    private Plan newPlan(Plans current, String name, String type) {
        OperationStats row =
                called.get(stats.get(Names.clean(name), rowMaker(type)).name());
        boolean hasOwnRow = row.name().equals(name);
        OperationRules<MethodMatch> rules = current.rulesOf(name);
        SlotMode slot = isHousekeeping(name) ? SlotMode.NONE : rules.slot();
        Workload workload = slot != SlotMode.NONE ? workload(name, hasOwnRow, current.limitOf(name)) : null;
        Budget budget = Budget.of(rules, current.enforce);
        Plan plan = new Plan(
                row,
                rules.first(OperationRule::priority),
                workload,
                batched.test(name),
                slot == SlotMode.UNTIL_CLOSED,
                budget.timeout() == null && budget.maxCpu() == null && budget.onCancel() == null ? null : budget);
        return hasOwnRow ? current.byName.computeIfAbsent(name, key -> plan) : plan;
    }

    /** A saturated server is still alive, and must be able to say so. */
    public static boolean isHousekeeping(String name) {
        return name.startsWith("grpc.health.") || name.startsWith("grpc.reflection.");
    }

    private Workload workload(String name, boolean hasOwnRow, Optional<MethodLimit> limit) {
        return hasOwnRow
                ? workloads
                        .computeIfAbsent(name, key -> pool.workload(name, null))
                        .under(limit.orElse(null))
                : sharedWorkloads.computeIfAbsent(limit, key -> pool.workload(BoundedRegistry.OTHER, key.orElse(null)));
    }

    /** Returns the method limits in force, by their matches. */
    public Map<String, MethodLimit> limits() {
        return plans.limits.byName();
    }

    public BoundedRegistry<OperationStats> stats() {
        return stats;
    }

    /** Returns the methods' figures, most CPU first. */
    public List<MethodSnapshot> snapshot() {
        return stats.all().stream()
                .map(this::snapshotOfMethod)
                .sorted(MOST_CPU_FIRST)
                .toList();
    }

    public MethodSnapshot snapshotOfMethod(OperationStats method) {
        return OperationViews.ofMethod(
                method, plans.rulesOf(method.name()).priority(), method.streams() ? batched.test(method.name()) : null);
    }

    /** Histograms are most of a method's series, so they wait for its first call. */
    public void declareMeters(Meters meters) {
        stats.watch(method -> OperationMeters.declareForMethod(method, meters));
        called.watch(method -> {
            if (method.isTraffic()) {
                OperationMeters.declareMethodHistograms(method, meters);
            }
        });
    }
}
