package io.github.rpcresources.stacks.http;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Named places at which handlers wait for the test. */
final class Gates {
    /** The gates that handlers have come to, in order. */
    final List<String> reached = new CopyOnWriteArrayList<>();

    private final Map<String, CompletableFuture<String>> gates = new ConcurrentHashMap<>();

    CompletableFuture<String> reach(String name) {
        CompletableFuture<String> opened = gate(name).copy();
        reached.add(name);
        return opened;
    }

    void open(String name) {
        gate(name).complete(name);
    }

    void openAll() {
        gates.keySet().forEach(this::open);
    }

    void clear() {
        gates.clear();
        reached.clear();
    }

    private CompletableFuture<String> gate(String name) {
        return gates.computeIfAbsent(name, key -> new CompletableFuture<>());
    }
}
