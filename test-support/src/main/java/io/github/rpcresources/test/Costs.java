package io.github.rpcresources.test;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.Spi;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * What the calls that a block of test code made have cost. It counts every call that the app served meanwhile, so run such
 * tests one at a time.
 *
 * <pre>{@code
 * Costs costs = Costs.measure(resources, () -> catalog.search(request));
 * assertThat(costs.of("shop.v1.Catalog/Search")).usedCpuAtMost(Duration.ofMillis(20)).hadNoRefusals();
 * }</pre>
 */
public final class Costs {
    private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(10);

    /** Enough for earlier calls to end. Any that are still open then are taken to be streams that stay open. */
    private static final Duration EARLIER_CALLS = Duration.ofMillis(500);

    private final Map<String, Cost> byName;

    /** The code to measure. It must have had its calls' answers by the time that it returns. */
    @FunctionalInterface
    public interface Block<E extends Throwable> {
        /** Makes the calls. */
        void run() throws E;
    }

    private Costs(Map<String, Cost> byName) {
        this.byName = byName;
    }

    /** Runs the block, and waits up to ten seconds for its calls to be billed. */
    public static <E extends Throwable> Costs measure(RpcResources resources, Block<E> block) throws E {
        return measure(resources, DEFAULT_PATIENCE, block);
    }

    /**
     * Runs the block, and waits for its calls to be billed. A client hears an answer before the server has done that.
     *
     * @throws AssertionError if a call is still open after that long, or a thread is still working for one
     */
    public static <E extends Throwable> Costs measure(RpcResources resources, Duration patience, Block<E> block)
            throws E {
        Figures figures = Spi.of(resources).figures();
        awaitAtMost(figures, Map.of(), EARLIER_CALLS);
        Map<String, Long> openBefore = figures.underWay();
        Map<String, Cost> before = totals(figures);
        block.run();
        Set<String> unposted = awaitAtMost(figures, openBefore, patience);
        if (!unposted.isEmpty()) {
            throw new AssertionError("After " + patience.toMillis() + " ms these have not ended: " + unposted
                    + ". End each call inside the block, or give measure() longer to wait");
        }
        Map<String, Cost> byName = new TreeMap<>();
        totals(figures).forEach((name, total) -> byName.put(name, total.since(before.get(name))));
        return new Costs(byName);
    }

    private static Map<String, Cost> totals(Figures figures) {
        return figures.totals().stream()
                .collect(Collectors.toMap(
                        Figures.Totals::name,
                        row -> new Cost(
                                row.name(),
                                row.calls(),
                                row.rejected(),
                                row.inexactCalls(),
                                row.cpuNanos(),
                                row.allocatedBytes())));
    }

    /** Waits until no more is under way than is allowed. Returns the kinds of which there still is. */
    @CanIgnoreReturnValue
    private static Set<String> awaitAtMost(Figures figures, Map<String, Long> allowed, Duration patience) {
        long startNanos = System.nanoTime();
        while (true) {
            Set<String> excess = figures.underWay().entrySet().stream()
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

    /**
     * Returns the cost of a method, as in {@code shop.v1.Cart/Get}, or of a route, as in {@code GET /carts/{id}}.
     *
     * @throws AssertionError if the app has no such method, and has had no request for such a route
     */
    public Cost of(String name) {
        Cost cost = byName.get(name.strip());
        if (cost == null) {
            throw new AssertionError("No method or route is named '" + name + "'. There are " + byName.keySet());
        }
        return cost;
    }

    @Override
    public String toString() {
        return byName.values().stream()
                .filter(cost -> cost.calls() > 0)
                .toList()
                .toString();
    }
}
