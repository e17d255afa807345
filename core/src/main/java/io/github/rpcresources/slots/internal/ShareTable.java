package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The callers' {@link Share}s at one priority. Guarded by the {@link QueueController}.
 *
 * <p>This is start-time fair queueing with a bounded credit. Usage is counted from a floor, which rises so that the
 * lightest caller who wants slots is never more than the credit above it. So a caller that was quiet or away starts
 * ahead of the busy ones, but by the credit at most, and what a caller used while nobody else wanted it is no debt.
 */
final class ShareTable {
    /** Less usage than this is not worth remembering. */
    private static final double NEGLIGIBLE_NANOS = 10_000;

    /** The usual cost is an average over about this many calls. */
    private static final int MEMORY = 32;

    private final Map<CallerAccount, Share> shares = new HashMap<>();
    private final IndexedHeap<Share> waiting = new IndexedHeap<>(Share.LIGHTEST_FIRST);
    private final Share uncharged = new Share(this, null);
    private Share heaviest = uncharged;
    private double floor;
    private double servedUsage;
    private double usualCostNanos;

    /** The credit is in usage, which is cost over weight. This keeps it within its bound for every caller. */
    private double largestWeight;

    Share shareOf(@Nullable CallerAccount place) {
        if (place == null) {
            return uncharged;
        }
        Share known = shares.get(place);
        return known != null ? known : shares.computeIfAbsent(place, caller -> new Share(this, caller));
    }

    double floor() {
        return floor;
    }

    /** Returns the usage of the callers that have been served lately, averaged by cost. */
    double servedUsage() {
        return servedUsage;
    }

    /** Returns the most that a caller has used, of those that have been served lately and still want slots. */
    double heaviestUsage() {
        return heaviest.isIdle() ? 0 : heaviest.usage();
    }

    double usualCostNanos() {
        return usualCostNanos;
    }

    IndexedHeap<Share> waiting() {
        return waiting;
    }

    /** Call it as this share gets a slot. */
    void raiseFloor(Share granted, double creditNanos) {
        largestWeight = Math.max(largestWeight, granted.weight());
        if (granted.usage() >= heaviestUsage()) {
            heaviest = granted;
        }
        Share lightest = waiting.isEmpty() || granted.isLighterThan(waiting.first()) ? granted : waiting.first();
        floor += Math.max(0, lightest.usage() - creditNanos / largestWeight);
    }

    /** Notes a call that has ended, and its caller's usage without it. */
    void noteServed(double usage, double costNanos, double creditNanos) {
        double credible = Math.max(0, Math.min(usage, creditNanos / largestWeight));
        servedUsage += (credible - servedUsage) * Math.min(1, costNanos / creditNanos);
        usualCostNanos += (Math.min(costNanos, creditNanos) - usualCostNanos) / MEMORY;
    }

    /** Scales all usage, and forgets the callers that have next to none, unless their calls are long. */
    void fade(double factor) {
        shares.values()
                .removeIf(share ->
                        share.isIdle() && !LastSlot.isLong(share) && share.usage() * factor < NEGLIGIBLE_NANOS);
        shares.values().forEach(share -> share.fade(factor));
        largestWeight =
                shares.values().stream().mapToDouble(Share::weight).max().orElse(0);
        uncharged.fade(0);
        floor = 0;
        servedUsage *= factor;
    }
}
