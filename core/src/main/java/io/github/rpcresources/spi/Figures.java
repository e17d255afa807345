package io.github.rpcresources.spi;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What exporters, the endpoint and tests read. Any thread may read, and reading resets nothing. */
public interface Figures {

    /** Tells the exporter of every meter: those there now, and each later one as it appears. It is held from then on. */
    void exportTo(Exporter exporter);

    /**
     * Returns one component of a {@link ResourcesSnapshot}, or the whole {@code history}, by its name. That spares the
     * work for the others.
     */
    Optional<Object> section(String name);

    /** Returns the figures of one method, by its full name. */
    Optional<MethodSnapshot> method(String name);

    /** Returns the figures of the pool that admits calls. */
    SlotPoolSnapshot serverPool();

    /** Returns what the figures have been. */
    History history();

    /** Returns the exact totals of each method and route. */
    List<Totals> totals();

    /**
     * Returns how many calls are not yet wholly in the {@link #totals}: by their method or route, and under a description
     * where that is not known.
     */
    Map<String, Long> underWay();

    /**
     * What one method or route has cost since startup.
     *
     * @param inexactCalls calls with some CPU that was sampled, or not measured at all
     */
    record Totals(String name, long calls, long rejected, long inexactCalls, long cpuNanos, long allocatedBytes) {}
}
