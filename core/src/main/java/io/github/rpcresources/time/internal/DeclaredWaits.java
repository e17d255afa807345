package io.github.rpcresources.time.internal;

import io.github.rpcresources.time.TimeKind;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The waits that one call has been said to be in. They may overlap, as when it makes several outgoing calls at once. Each
 * moment then goes to the oldest, so no moment counts twice. The call's {@link CallTime} guards it.
 */
final class DeclaredWaits {
    private static final int MAX_OPEN = 1024;
    private static final int MAX_CAUSES = 16;

    /** One wait. It equals only itself. */
    static final class Open {
        private final Cause cause;

        Open(Cause cause) {
            this.cause = cause;
        }
    }

    private final Set<Open> open = new LinkedHashSet<>(2);
    private final Map<Cause, Long> unposted = new HashMap<>(2);
    private final Map<TimeKind, Long> totals = new EnumMap<>(TimeKind.class);
    private long countedUntilNanos;

    void begin(Open wait, long now) {
        countUntil(now);
        if (open.size() < MAX_OPEN) {
            open.add(wait);
        }
    }

    void end(Open wait, long now) {
        try {
            countUntil(now);
        } finally {
            open.remove(wait);
        }
    }

    void countUntil(long now) {
        Cause cause = current();
        long nanos = now - countedUntilNanos;
        countedUntilNanos = now;
        if (cause != null && nanos > 0) {
            totals.merge(cause.kind(), nanos, Long::sum);
            boolean hasRoom = unposted.size() < MAX_CAUSES || unposted.containsKey(cause);
            unposted.merge(hasRoom ? cause : cause.unnamed(), nanos, Long::sum);
        }
    }

    @Nullable
    Cause current() {
        return open.isEmpty() ? null : open.iterator().next().cause;
    }

    Map<TimeKind, Long> totals() {
        return totals;
    }

    void postTo(OperationTime operation) {
        unposted.forEach(operation::addWait);
        unposted.clear();
    }
}
