package io.github.rpcresources.test;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.call.internal.Route;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.internal.Engine;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the running totals of a server's methods and routes. */
final class ServerAccounts {
    private static final String UNROUTED = "requests that have no route yet";
    private static final String LATE_WORK = "work for calls that have been answered";

    private final Engine engine;

    ServerAccounts(Engine engine) {
        this.engine = engine;
    }

    private Stream<MethodStats> rows() {
        return Stream.concat(
                engine.methods().stats().all().stream().filter(row -> row.type() != null),
                engine.routes().rows().all().stream().map(Route::stats));
    }

    Map<String, Cost> totals() {
        return rows().collect(Collectors.toMap(MethodStats::name, ServerAccounts::totalOf));
    }

    private static Cost totalOf(MethodStats row) {
        MethodAccount account = row.account();
        return new Cost(
                row.name(),
                row.calls(),
                row.rejected(),
                account == null ? row.calls() : account.unmeasuredCalls() + account.estimatedCalls(),
                account == null ? 0 : account.cpuNanos(),
                account == null ? 0 : account.allocatedBytes());
    }

    /** Returns how much is under way of each kind. They are read in the order in which a request passes them. */
    Map<String, Long> open() {
        Map<String, Long> open = new HashMap<>();
        open.put(UNROUTED, engine.routes().undecided());
        rows().forEach(row -> open.put(row.name(), row.inFlight()));
        open.put(LATE_WORK, engine.ledger().hasLateWork() ? 1L : 0L);
        return open;
    }

    /** Waits until no more is under way than is allowed. Returns the kinds of which there still is. */
    @CanIgnoreReturnValue
    Set<String> awaitAtMost(Map<String, Long> allowed, Duration patience) {
        long startNanos = System.nanoTime();
        while (true) {
            Set<String> excess = open().entrySet().stream()
                    .filter(kind -> kind.getValue() > allowed.getOrDefault(kind.getKey(), 0L))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toCollection(TreeSet::new));
            if (excess.isEmpty()
                    || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(patience) > 0) {
                return excess;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }
}
