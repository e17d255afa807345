package io.github.rpcresources.streams;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What streams, served and outgoing, have written and their readers have yet to take.
 *
 * @param memoryLimit it ends no stream without backpressure
 * @param held senders that are waiting for their readers now
 * @param ended streams that the memory limit or the stall timeout has ended
 * @param stalled streams that have bytes unsent, and have sent none for two seconds
 * @param unmeasured streams whose transport does not show what is unsent, as in process. They are in no other figure
 * @param methods those that have bytes unsent or have had a stream ended, most bytes first
 */
public record StreamsSnapshot(
        boolean backpressure,
        long unsentBytes,
        long memoryLimit,
        int held,
        long ended,
        int stalled,
        long unmeasured,
        List<Method> methods) {

    /**
     * The streams of one method.
     *
     * @param side {@code server} or {@code client}
     * @param stalledBytes the part of {@code unsentBytes} that is in stalled streams
     * @param notHeldBecause why the sender of the last stream to pass the memory limit could not be held, if it could not
     */
    public record Method(
            String name,
            String side,
            long unsentBytes,
            int stalledStreams,
            long stalledBytes,
            long endedByMemoryLimit,
            long endedByStallTimeout,
            @Nullable String notHeldBecause) {}
}
