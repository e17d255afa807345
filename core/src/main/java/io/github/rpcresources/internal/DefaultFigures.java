package io.github.rpcresources.internal;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.ThreadPools;
import io.github.rpcresources.cpu.internal.TotalsAccount;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.GroupHandle;
import io.github.rpcresources.metrics.internal.AppMetrics;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Exporter;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.streams.internal.Backlogs;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the parts' figures. Each part makes its own snapshot and declares its own meters, so this only knows the parts. */
public final class DefaultFigures implements Figures {

    private static final String UNROUTED = "requests that have no route yet";
    private static final String LATE_WORK = "work for calls that have been answered";

    private final DefaultCalls calls;
    private final Ledger ledger;
    private final MethodRegistry methods;
    private final RouteRegistry routes;
    private final SlotPoolRegistry pools;
    private final DefaultPriorityExecutor executor;
    private final Batching batching;
    private final Backlogs backlogs;
    private final AppMetrics appMetrics;
    private final Reporting reporting;

    /** One for each exporter. */
    private final List<Meters> exported = new CopyOnWriteArrayList<>();

    DefaultFigures(
            DefaultCalls calls,
            SlotPoolRegistry pools,
            DefaultPriorityExecutor executor,
            Batching batching,
            Backlogs backlogs,
            AppMetrics appMetrics,
            Reporting reporting) {
        this.calls = calls;
        this.ledger = calls.ledger();
        this.methods = calls.methods();
        this.routes = calls.routes();
        this.pools = pools;
        this.executor = executor;
        this.batching = batching;
        this.backlogs = backlogs;
        this.appMetrics = appMetrics;
        this.reporting = reporting;
    }

    @Override
    public void exportTo(Exporter exporter) {
        var meters = new Meters(exporter);
        exported.add(meters);
        ledger.declareMeters(meters);
        methods.declareMeters(meters);
        routes.declareMeters(meters);
        calls.jobs().declareMeters(meters);
        calls.callers().declareMeters(meters);
        pools.declareMeters(meters);
        executor.declareMeters(meters);
        batching.declareMeters(meters);
        backlogs.declareMeters(meters);
        appMetrics.declareMeters(meters);
    }

    /** Adds and removes the meters that depend on settings, once every part has taken the new ones. */
    void settingsChanged() {
        exported.forEach(Meters::settingsChanged);
    }

    public ResourcesSnapshot snapshot() {
        Facts facts = reporting.facts();
        Reporting.Review review = reporting.review(facts);
        return new ResourcesSnapshot(
                facts.cpu(),
                methods.snapshot(),
                facts.pools(),
                facts.executor(),
                facts.batching(),
                review.advice(),
                routes.snapshot(),
                calls.jobs().snapshot(),
                review.verdict(),
                facts.streams());
    }

    @Override
    public Optional<Object> section(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "cpu" -> ledger.snapshot(calls.running().snapshot());
                    case "methods" -> methods.snapshot();
                    case "routes" -> routes.snapshot();
                    case "slots" -> pools.snapshot();
                    case "executor" -> executor.snapshot();
                    case "batching" -> batching.snapshot();
                    case "streams" -> backlogs.snapshot();
                    case "jobs" -> calls.jobs().snapshot();
                    case "advice" -> reporting.review(reporting.facts()).advice();
                    case "verdict" -> reporting.review(reporting.facts()).verdict();
                    case "history" -> history().since(Instant.MIN);
                    default -> null;
                });
    }

    @Override
    public Optional<MethodSnapshot> method(String name) {
        return methods.stats().find(name).map(methods::snapshotOfMethod);
    }

    @Override
    public SlotPoolSnapshot serverPool() {
        return pools.server().snapshot();
    }

    @Override
    public History history() {
        return reporting.history();
    }

    @Override
    public List<Totals> totals() {
        return operations().map(OperationStats::totals).toList();
    }

    /** The kinds are read in the order in which a request passes them, so that none is missed on its way. */
    @Override
    public Map<String, Long> underWay() {
        Map<String, Long> open = new HashMap<>();
        open.put(UNROUTED, routes.undecided());
        operations().forEach(row -> open.put(row.name(), row.inFlight()));
        open.put(LATE_WORK, ledger.stacks().hasLateWork() ? 1L : 0L);
        return open;
    }

    /** Leaves out the methods' row {@code other}, whose name the routes' may have too. */
    private Stream<OperationStats> operations() {
        return Stream.concat(
                methods.stats().all().stream().filter(row -> row.type() != null), routes.rows().all().stream());
    }

    /** Returns the name of every row that has CPU of its own, and so can be profiled. */
    Set<String> ownerNames() {
        return Stream.of(
                        calls.operations().map(OperationStats::name),
                        executor.groups().stream().map(GroupHandle::name),
                        ledger.scopes().all().stream().map(TotalsAccount::name),
                        ledger.threadPools().all().stream().map(ThreadPools.Pool::name))
                .flatMap(names -> names)
                .collect(Collectors.toSet());
    }
}
