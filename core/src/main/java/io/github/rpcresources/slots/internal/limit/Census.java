package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.concurrent.TimeUnit;

/**
 * Counts running calls, such as one method's, but forgets those that have run for very long. Calls that hang would otherwise use up
 * any limit, and keep out the healthy ones for good.
 *
 * <p>A call is counted in the {@link Generation} in which it started, and only the last two are added up. Any thread may count.
 */
final class Census {
    /** A generation lasts this long, or {@link #RUNS_PER_GENERATION} run times if that is longer. */
    private static final long GENERATION_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int RUNS_PER_GENERATION = 4;

    private volatile Generation young = new Generation();
    private volatile Generation old = new Generation();
    private long agedAtNanos;

    Census(long now) {
        this.agedAtNanos = now;
    }

    Generation add(Priority priority) {
        Generation generation = young;
        generation.add(priority);
        return generation;
    }

    int all() {
        return old.all() + young.all();
    }

    int critical() {
        return old.critical() + young.critical();
    }

    /** Begins a new generation if one is due. Call it under the lock of the {@link AdaptiveLimit}. */
    void age(double runNanos, long now) {
        if (now - agedAtNanos > Math.max((double) GENERATION_NANOS, RUNS_PER_GENERATION * runNanos)) {
            Generation next = new Generation();
            old = young;
            young = next;
            agedAtNanos = now;
        }
    }
}
