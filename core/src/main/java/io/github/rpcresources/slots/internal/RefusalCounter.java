package io.github.rpcresources.slots.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.RefusalCount;
import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts the refusals of one pool, method or route by their cause: a reason, and the key that refused. Any thread may use it. Only
 * the first refusal of each cause locks or allocates.
 */
public final class RefusalCounter {
    /** Keys come from the settings, which can be changed without end. Past this many causes, a new one counts without its key. */
    private static final int MAX_CAUSES = 256;

    private final SlidingWindows windows;

    /** Replaced under the monitor. */
    private volatile List<Cause> causes = List.of();

    private static final class Cause {
        final RefusalReason reason;
        final @Nullable String key;
        final AtomicLong total = new AtomicLong();
        final Rate recent;

        Cause(RefusalReason reason, @Nullable String key, SlidingWindows windows) {
            this.reason = reason;
            this.key = key;
            this.recent = windows.rate(total::get);
        }

        long total() {
            return total.get();
        }
    }

    public RefusalCounter(SlidingWindows windows) {
        this.windows = windows;
    }

    public void count(RefusalReason reason, @Nullable String key) {
        Cause known = find(reason, key);
        if (known != null) {
            known.total.incrementAndGet();
        } else if (key != null && causes.size() >= MAX_CAUSES) {
            count(reason, null);
        } else {
            add(reason, key).total.incrementAndGet();
        }
    }

    private @Nullable Cause find(RefusalReason reason, @Nullable String key) {
        List<Cause> all = causes;
        for (int i = 0; i < all.size(); i++) {
            Cause cause = all.get(i);
            if (cause.reason == reason && Objects.equals(cause.key, key)) {
                return cause;
            }
        }
        return null;
    }

    private synchronized Cause add(RefusalReason reason, @Nullable String key) {
        Cause cause = find(reason, key);
        if (cause == null) {
            cause = new Cause(reason, key, windows);
            List<Cause> more = new ArrayList<>(causes);
            more.add(cause);
            causes = more;
        }
        return cause;
    }

    /** Returns the refusals since startup. */
    public long total() {
        return causes.stream().mapToLong(Cause::total).sum();
    }

    long total(RefusalReason reason) {
        return causes.stream()
                .filter(cause -> cause.reason == reason)
                .mapToLong(Cause::total)
                .sum();
    }

    /** Leaves out the reasons that have not come up. */
    public Map<RefusalReason, Long> totalsByReason() {
        Map<RefusalReason, Long> totals = new EnumMap<>(RefusalReason.class);
        causes.forEach(cause -> totals.merge(cause.reason, cause.total(), Long::sum));
        return Collections.unmodifiableMap(totals);
    }

    /** Leaves out the refusals that have no key. */
    public Map<String, Long> totalsByKey() {
        Map<String, Long> totals = new HashMap<>();
        for (Cause cause : causes) {
            if (cause.key != null) {
                totals.merge(cause.key, cause.total(), Long::sum);
            }
        }
        return totals;
    }

    /** Returns the causes that refused anything in the last minute, most first. */
    public List<RefusalCount> lastMinute() {
        return causes.stream()
                .map(cause -> new RefusalCount(cause.reason, cause.key, cause.recent.growth()))
                .filter(refusals -> refusals.count() > 0)
                .sorted(Comparator.comparingLong(RefusalCount::count).reversed())
                .toList();
    }
}
