package io.github.rpcresources.benchmarks.overload;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** How much of a suite runs. */
final class Runs {
    /** A rough look: one round, after a warm-up that is short because the servers do without the optimizing compiler. */
    static final boolean QUICK = Boolean.getBoolean("quick");

    static final int ROUNDS = Integer.getInteger("rounds", QUICK ? 1 : 3);

    private Runs() {}

    /** A row is wanted by its own title, or by that of its group. */
    static <R> List<R> select(String group, List<R> rows, Function<R, String> title, Predicate<String> wanted) {
        return rows.stream()
                .filter(row -> wanted.test(group + ": " + title.apply(row)))
                .toList();
    }
}
