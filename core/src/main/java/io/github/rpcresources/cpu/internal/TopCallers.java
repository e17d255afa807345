package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.StripedCells;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The heaviest callers, in bounded memory, however many names there are.
 *
 * <p>Calls add to small striped tables, which are folded into one ranked table when they fill or are read. That table
 * is a Space-Saving summary: a newcomer starts from the weight of the heaviest name dropped so far, so steady callers
 * cannot lock it out. Weights halve every minute, so a caller that is heavy now overtakes one that was heavy long ago.
 * What a dropped or unshown name has cost goes to {@code other}, so the rows always add up.
 */
final class TopCallers {
    static final int MAX_SHOWN = 20;
    private static final int MAX_RANKED = 512;
    private static final int MAX_PER_STRIPE = 128;
    private static final double HALF_LIFE_NANOS = 60e9;

    private final StripedCells<Table> stripes = new StripedCells<>(Table::new);
    private final LongSupplier nanoClock;

    @GuardedBy("this")
    private final Map<String, Row> ranked = new HashMap<>();

    @GuardedBy("this")
    private final Row dropped = new Row(BoundedRegistry.OTHER);

    @GuardedBy("this")
    private long decayedAtNanos;

    TopCallers(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.decayedAtNanos = nanoClock.getAsLong();
    }

    void add(String caller, int calls, long cpuNanos) {
        List<Row> full = List.of();
        Table table = stripes.claim();
        try {
            table.rows.computeIfAbsent(caller, Row::new).add(calls, cpuNanos);
            if (table.rows.size() >= MAX_PER_STRIPE) {
                full = table.drain();
            }
        } finally {
            table.release();
        }
        if (!full.isEmpty()) {
            fold(full);
        }
    }

    /** Moves what the stripes hold into the ranking, so that it is weighed by when it happened. */
    void collect() {
        List<Row> rows = new ArrayList<>();
        stripes.forEach(table -> rows.addAll(table.drain()));
        fold(rows);
    }

    private synchronized void fold(List<Row> rows) {
        decay();
        for (Row row : rows) {
            Row known = row.name.equals(BoundedRegistry.OTHER) ? dropped : ranked.get(row.name);
            if (known == null) {
                row.weight = dropped.weight + (double) row.cpuNanos;
                ranked.put(row.name, row);
            } else {
                known.add(row.calls, row.cpuNanos);
                known.weight += known == dropped ? 0 : (double) row.cpuNanos;
            }
        }
        if (ranked.size() > MAX_RANKED) {
            for (Row light : heaviestFirst().subList(MAX_RANKED / 2, ranked.size())) {
                ranked.remove(light.name);
                dropped.add(light.calls, light.cpuNanos);
                dropped.weight = Math.max(dropped.weight, light.weight);
            }
        }
    }

    @GuardedBy("this")
    private void decay() {
        long now = nanoClock.getAsLong();
        double factor = Math.pow(0.5, (now - decayedAtNanos) / HALF_LIFE_NANOS);
        decayedAtNanos = now;
        dropped.weight *= factor;
        for (Row row : ranked.values()) {
            row.weight *= factor;
        }
    }

    @GuardedBy("this")
    private List<Row> heaviestFirst() {
        return ranked.values().stream()
                .sorted(Comparator.comparingDouble((Row row) -> row.weight).reversed())
                .toList();
    }

    synchronized List<CpuSnapshot.Caller> snapshot() {
        collect();
        List<CpuSnapshot.Caller> shown = new ArrayList<>();
        Row other = new Row(BoundedRegistry.OTHER);
        other.add(dropped.calls, dropped.cpuNanos);
        for (Row row : heaviestFirst()) {
            if (shown.size() < MAX_SHOWN) {
                shown.add(row.snapshot());
            } else {
                other.add(row.calls, row.cpuNanos);
            }
        }
        shown.sort(Comparator.comparingDouble(CpuSnapshot.Caller::cpuSeconds).reversed());
        if (other.calls > 0 || other.cpuNanos > 0) {
            shown.add(other.snapshot());
        }
        return List.copyOf(shown);
    }

    private static final class Table extends StripedCells.Cell {
        final Map<String, Row> rows = new HashMap<>();

        List<Row> drain() {
            List<Row> drained = List.copyOf(rows.values());
            rows.clear();
            return drained;
        }
    }

    private static final class Row {
        final String name;
        long calls;
        long cpuNanos;
        double weight;

        Row(String name) {
            this.name = name;
        }

        void add(long moreCalls, long moreCpuNanos) {
            calls += moreCalls;
            cpuNanos += moreCpuNanos;
        }

        CpuSnapshot.Caller snapshot() {
            return new CpuSnapshot.Caller(name, calls, Ledger.seconds(cpuNanos));
        }
    }
}
