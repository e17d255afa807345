package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.function.Predicate;

/** The meters of each slot pool. */
final class SlotMeters {
    private SlotMeters() {}

    static void bind(SlotPoolRegistry pools, Meters meters) {
        pools.all().watch(pool -> bind(pool, meters.of(pool, Tags.of("pool", pool.name()))));
    }

    private static void bind(DefaultSlotPool pool, Meters.Source<DefaultSlotPool> meters) {
        meters.optionalGauge("slots.limit", null, "Slots in the pool", DefaultSlotPool::limit);
        meters.gauge("slots.used", "Slots in use", DefaultSlotPool::inUse);
        meters.gauge("slots.waiting", "Callers waiting for a slot", DefaultSlotPool::waiting);
        meters.count(
                "slots.arrivals",
                "Callers that asked for a slot",
                from -> from.figures().arrivals());
        meters.count(
                "slots.waited",
                "Arrivals that had to wait",
                from -> from.figures().waited());
        for (RefusalReason reason : RefusalReason.values()) {
            meters.tagged("reason", reason.key())
                    .count(
                            "slots.rejected",
                            "Arrivals that got no slot",
                            from -> from.figures().rejected(reason));
        }
        Predicate<DefaultSlotPool> inDryRun = from -> !from.settings().enforce();
        meters.countOnce(
                inDryRun,
                "slots.would.wait",
                "Estimate of the arrivals that an enforced limit would have queued",
                from -> from.figures().wouldWait());
        meters.countOnce(
                inDryRun,
                "slots.would.reject",
                "Estimate of the arrivals that an enforced limit would have refused",
                from -> from.figures().wouldReject());
        meters.histogram(
                "slots.depth",
                "Slots in use plus waiters, as each arrival found them",
                BucketLayout.DEPTH,
                pool.stats().depth());
        meters.histogram(
                "slots.wait",
                "Time that each arrival waited for a slot",
                BucketLayout.SLOT_WAIT,
                pool.stats().waitNanos());
    }
}
