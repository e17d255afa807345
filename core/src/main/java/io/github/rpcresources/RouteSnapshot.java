package io.github.rpcresources;

import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one HTTP route has cost. CPU and allocation are null while the ledger is off, or where none of the route's work
 * could be measured.
 *
 * @param name the request method and the handler's pattern, as in {@code GET /orders/{id}}; {@code unmatched} for requests
 *     that reached no handler, and {@code other} for routes past the cap
 * @param priority that with which its latest request came to admission
 * @param calls requests whose route is known or which have ended, refused ones included
 * @param cpuSeconds with the work that its requests handed on, to task groups too
 * @param waitMicros how long requests waited for a thread and a slot
 */
public record RouteSnapshot(
        String name,
        Priority priority,
        long calls,
        long inFlight,
        long rejected,
        @Nullable Double cpuSeconds,
        @Nullable Double cores,
        @Nullable Long allocatedBytes,
        Distribution cpuMicrosPerCall,
        Distribution waitMicros,
        Map<RefusalReason, Long> rejectedByReason) {}
