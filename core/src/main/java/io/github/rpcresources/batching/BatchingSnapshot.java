package io.github.rpcresources.batching;

import io.github.rpcresources.metrics.Distribution;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What batching has done since startup.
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
        @Nullable Long memoryLimit) {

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
