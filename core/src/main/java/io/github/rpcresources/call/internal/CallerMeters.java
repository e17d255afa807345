package io.github.rpcresources.call.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The counters that are exported for callers. Each call is in exactly one row and no count ever moves, so rows add up to the whole,
 * and across instances.
 *
 * <p>Callers that have entries have rows, and so do the first so many others that pass authentication. The rest are {@code other}.
 * CPU is counted under locks where no meter may be registered, so new meters are left for the sampler to declare.
 */
final class CallerMeters {
    /** For all callers together. A caller's CPU in any further method or route is under that name {@code other}. */
    static final int MAX_PARTS = 2000;

    private final boolean hasCpu;
    private final AtomicInteger rowsLeft;
    private final AtomicInteger partsLeft = new AtomicInteger(MAX_PARTS);
    private final Map<String, Row> rows = new ConcurrentHashMap<>();
    private final Queue<Consumer<Meters>> undeclared = new ConcurrentLinkedQueue<>();

    @GuardedBy("this")
    private final List<Consumer<Meters>> declared = new ArrayList<>();

    @GuardedBy("this")
    private final List<Meters> exporters = new ArrayList<>();

    private static final class Row {
        final String caller;
        final LongAdder calls = new LongAdder();
        final LongAdder cpuNanos = new LongAdder();
        final LongAdder refusedForCpu = new LongAdder();
        final LongAdder refusedForCalls = new LongAdder();
        final LongAdder refusedASlot = new LongAdder();
        final Map<String, LongAdder> cpuNanosByMethod = new ConcurrentHashMap<>();
        final Map<String, LongAdder> cpuNanosByRoute = new ConcurrentHashMap<>();

        Row(String caller) {
            this.caller = caller;
        }
    }

    CallerMeters(int maxWithoutEntries, boolean hasCpu) {
        this.rowsLeft = new AtomicInteger(maxWithoutEntries);
        this.hasCpu = hasCpu;
    }

    /** Gives a caller a row, whatever the limit. From the first row on there is one for {@code other} too. */
    void addRow(String caller) {
        rows.computeIfAbsent(BoundedRegistry.OTHER, this::newRow);
        rows.computeIfAbsent(caller, this::newRow);
    }

    /** Gives a caller that has passed authentication a row, if it has none and there is room. */
    void offerRow(String caller) {
        if (rowsLeft.get() > 0 && !rows.containsKey(caller)) {
            addRow(BoundedRegistry.OTHER);
            rows.computeIfAbsent(caller, name -> takeOne(rowsLeft) ? newRow(name) : null);
        }
    }

    private static boolean takeOne(AtomicInteger left) {
        return left.getAndUpdate(count -> Math.max(0, count - 1)) > 0;
    }

    private @Nullable Row rowOf(String caller) {
        Row own = rows.get(caller);
        return own != null ? own : rows.get(BoundedRegistry.OTHER);
    }

    void add(String caller, OperationStats operation, int calls, long cpuNanos) {
        Row row = rowOf(caller);
        if (row != null) {
            row.calls.add(calls);
            if (hasCpu && cpuNanos > 0) {
                row.cpuNanos.add(cpuNanos);
                partOf(row, operation).add(cpuNanos);
            }
        }
    }

    private LongAdder partOf(Row row, OperationStats operation) {
        boolean isRoute = operation.kind() == OperationKind.ROUTE;
        Map<String, LongAdder> parts = isRoute ? row.cpuNanosByRoute : row.cpuNanosByMethod;
        LongAdder part = parts.get(operation.name());
        if (part == null && partsLeft.get() > 0) {
            part = parts.computeIfAbsent(
                    operation.name(), name -> takeOne(partsLeft) ? newPart(row, isRoute, name) : null);
        }
        return part != null ? part : parts.computeIfAbsent(BoundedRegistry.OTHER, name -> newPart(row, isRoute, name));
    }

    void countRefusal(String caller, RefusalReason reason) {
        Row row = rowOf(caller);
        if (row != null) {
            LongAdder count = switch (reason) {
                case CPU_LIMIT -> row.refusedForCpu;
                case CALLS_PER_SECOND -> row.refusedForCalls;
                default -> row.refusedASlot;
            };
            count.increment();
        }
    }

    private Row newRow(String caller) {
        var row = new Row(caller);
        undeclared.add(all -> {
            Meters meters = all.tagged("caller", caller);
            meters.count("caller.calls", "The caller's calls that have ended, refused ones included", row.calls::sum);
            if (hasCpu) {
                meters.seconds("caller.cpu", "CPU time charged to the caller", row.cpuNanos::sum);
            }
            Map.of(
                            RefusalReason.CPU_LIMIT.key(),
                            row.refusedForCpu,
                            RefusalReason.CALLS_PER_SECOND.key(),
                            row.refusedForCalls,
                            "no-slot",
                            row.refusedASlot)
                    .forEach((reason, count) -> meters.tagged("reason", reason)
                            .count("caller.rejected", "The caller's calls that were refused", count::sum));
        });
        return row;
    }

    private LongAdder newPart(Row row, boolean isRoute, String name) {
        var cpuNanos = new LongAdder();
        undeclared.add(all -> {
            Meters meters = all.tagged("caller", row.caller);
            if (isRoute) {
                meters.ofRoute(name).seconds("caller.route.cpu", "The caller's CPU time in one route", cpuNanos::sum);
            } else {
                meters.ofMethod(name)
                        .seconds("caller.method.cpu", "The caller's CPU time in one method", cpuNanos::sum);
            }
        });
        return cpuNanos;
    }

    synchronized void declareMeters(Meters meters) {
        declareNew();
        exporters.add(meters);
        declared.forEach(declare -> declare.accept(meters));
    }

    /** For the sampler. */
    synchronized void declareNew() {
        for (Consumer<Meters> declare = undeclared.poll(); declare != null; declare = undeclared.poll()) {
            declared.add(declare);
            exporters.forEach(declare);
        }
    }
}
