package io.github.rpcresources.slots;

import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.metrics.Distribution;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pool's figures. Counts run from startup, and distributions cover the last minute.
 *
 * @param mode {@code unlimited}, {@code fixed} or {@code adaptive}
 * @param limit the limit now, or null if there is none
 * @param inUse slots held now; callbacks of admitted streams can take it past the limit
 * @param waitingForThread calls that wait now for a thread or a carrier on which to ask for a slot
 * @param waited arrivals that joined the queue, whatever became of them
 * @param rejectedByReason every reason, with its share of {@code rejected}
 * @param wouldWait an estimate of the arrivals that would have waited; null while limits are enforced
 * @param wouldReject an estimate of the arrivals that would have been refused; null while limits are enforced
 * @param depth the slots in use plus the waiters, of both kinds, that each arrival found
 * @param depthBuckets the same since startup, as cumulative buckets with fixed edges
 * @param waitMicros each arrival's time in the queue, and behind other calls for a thread
 * @param limitReason why an adaptive limit is what it is, in words for people; null in the other modes
 * @param refusals those of the last minute by their cause, most first
 */
public record SlotPoolSnapshot(
        String name,
        String mode,
        @Nullable Integer limit,
        int inUse,
        int waiting,
        int waitingForThread,
        long arrivals,
        long waited,
        long rejected,
        Map<RefusalReason, Long> rejectedByReason,
        @Nullable Long wouldWait,
        @Nullable Long wouldReject,
        Distribution depth,
        List<Bucket> depthBuckets,
        Distribution waitMicros,
        @Nullable String limitReason,
        List<RefusalCount> refusals,
        List<Bucket> depthBucketsLastMinute) {}
