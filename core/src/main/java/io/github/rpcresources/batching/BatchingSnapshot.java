package io.github.rpcresources.batching;

import io.github.rpcresources.metrics.Distribution;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What batching has done since startup. All but {@code calls} is about streams.
 *
 * @param state {@code active}, {@code off} or {@code unsupported}
 * @param reason why it is unsupported, and otherwise null
 * @param memoryBytes what all streams hold now against the limit; null unless batching is active
 * @param memoryLimit that limit in bytes; null unless batching is active
 */
public record BatchingSnapshot(
        String state,
        @Nullable String reason,
        List<Method> methods,
        @Nullable Long memoryBytes,
        @Nullable Long memoryLimit,
        Calls calls) {

    /**
     * The batching of calls, served and outgoing.
     *
     * @param state {@code active}, {@code off}, or {@code unused} if it is asked for and nothing is known to use it
     * @param reason why calls are not batched, if some are known not to be
     * @param count the calls that have run on the batching executor
     * @param wakeUps how often that has woken or started a thread, for streams' messages too
     * @param perWakeUp calls for each wake-up in the last minute; null if there were no calls
     */
    public record Calls(
            String state,
            @Nullable String reason,
            long count,
            long wakeUps,
            @Nullable Double perWakeUp) {}

    /**
     * One streaming method on one side.
     *
     * @param side {@code server} or {@code client}
     * @param messages messages sent in batches
     * @param bytes the size of those batches on the wire
     * @param flushes batches by what ended them
     * @param unbatchedMessages messages that were sent the stock way
     * @param readAheadMessages messages received through read-ahead
     * @param reason why calls or messages last took the stock path, if any did
     */
    public record Method(
            String name,
            String side,
            long messages,
            long batches,
            long bytes,
            Distribution messagesPerBatch,
            Map<String, Long> flushes,
            long unbatchedMessages,
            long readAheadMessages,
            @Nullable String reason) {}
}
