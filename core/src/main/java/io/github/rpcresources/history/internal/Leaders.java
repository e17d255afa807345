package io.github.rpcresources.history.internal;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.MethodAccount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The methods or routes that used the most CPU in one interval, in two small arrays. */
final class Leaders {
    private static final int MAX_NAMED = 20;

    private final String[] names;
    private final float[] cores;

    private record Use(String name, long nanos) {}

    private Leaders(List<Use> uses, long spanNanos) {
        this.names = new String[uses.size()];
        this.cores = new float[uses.size()];
        for (int i = 0; i < names.length; i++) {
            names[i] = uses.get(i).name;
            cores[i] = (float) uses.get(i).nanos / (float) spanNanos;
        }
    }

    Map<String, Double> toMap() {
        Map<String, Double> byName = new LinkedHashMap<>();
        for (int i = 0; i < names.length; i++) {
            byName.put(names[i], History.rounded(cores[i]));
        }
        return byName;
    }

    /** Remembers each row's total from one interval to the next. For one thread. */
    static final class Reader {
        private final Supplier<Stream<MethodStats>> rows;
        private final Map<MethodStats, Long> totals = new HashMap<>();

        Reader(Supplier<Stream<MethodStats>> rows) {
            this.rows = rows;
        }

        Leaders next(long spanNanos) {
            List<Use> uses = new ArrayList<>();
            rows.get().forEach(row -> {
                MethodAccount account = row.account();
                long total = account == null ? 0 : account.cpuNanos();
                long used = total - totals.getOrDefault(row, 0L);
                if (used > 0) {
                    totals.put(row, total);
                    uses.add(new Use(row.name(), used));
                }
            });
            uses.sort(Comparator.comparingLong(Use::nanos).reversed());
            return new Leaders(uses.subList(0, Math.min(MAX_NAMED, uses.size())), spanNanos);
        }
    }
}
