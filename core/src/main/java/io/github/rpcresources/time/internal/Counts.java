package io.github.rpcresources.time.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Running totals by key, for any thread to add to. Past a cap, a new key counts under a coarser one. */
final class Counts<K> {
    private static final int MAX_KEYS = 64;

    private final Map<K, LongAdder> totals = new ConcurrentHashMap<>(2);
    private final UnaryOperator<K> coarser;

    /** {@code coarser} must have only a few results. */
    Counts(UnaryOperator<K> coarser) {
        this.coarser = coarser;
    }

    void add(K key, long amount) {
        LongAdder total = totals.get(key);
        if (total == null) {
            total = totals.computeIfAbsent(
                    totals.size() < MAX_KEYS ? key : coarser.apply(key), first -> new LongAdder());
        }
        total.add(amount);
    }

    Map<K, Long> read() {
        return totals.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, entry -> entry.getValue().sum()));
    }
}
