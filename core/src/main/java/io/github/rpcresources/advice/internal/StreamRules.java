package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.StreamStats;
import io.github.rpcresources.cpu.internal.TrafficCounters;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.Map;
import java.util.Optional;

/** Watches one streaming method, in case it is chatty and is not being batched. */
final class StreamRules {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;
    private static final int SMALL_BYTES = 4096;

    private final String method;
    private final Batching batching;
    private final EntryLabels labels;
    private final Rate calls;
    private final Rate messages;
    private final Rate bytes;
    private final Rate batched;

    StreamRules(String method, TrafficCounters traffic, Batching batching, EntryLabels labels, SlidingWindows windows) {
        this.labels = labels;
        this.method = method;
        this.batching = batching;
        this.calls = windows.rate(traffic::calls);
        this.messages = windows.rate(traffic::messages);
        this.bytes = windows.rate(traffic::bytes);
        this.batched = windows.rate(() -> batching.serverStats()
                .find(method)
                .map(StreamStats::messagesEitherWay)
                .orElse(0L));
    }

    Optional<Advice> advise() {
        if (batching.isSwitchedOffFor(method)) {
            return Optional.empty();
        }
        double perSecond = messages.perNano() * 1e9;
        long count = messages.growth();
        if (perSecond < CHATTY_PER_SECOND || count < CHATTY_PER_CALL * calls.growth()) {
            return Optional.empty();
        }
        return count <= 10 * batched.growth() ? Optional.empty() : notBatched(perSecond, count);
    }

    static Advice memoryLimitReached(Batching batching) {
        return new Advice(
                "rpc-resources.batching.memory-limit",
                "Streams went unbatched in the last minute, since together they had reached the limit of "
                        + Formats.number(batching.memoryLimit() / 1048576.0) + " MB. They hold "
                        + Formats.number(batching.memoryBytes() / 1048576.0) + " MB now.",
                "Look for streams whose reader has stalled. If there are none and the process has memory to spare, raise rpc-resources.batching.memory-limit.");
    }

    private Optional<Advice> notBatched(double perSecond, long count) {
        long meanBytes = bytes.growth() / count;
        if (meanBytes > SMALL_BYTES) {
            return Optional.empty();
        }
        Optional<String> skipped = batching.whyServerSkips(method);
        return Optional.of(new Advice(
                method,
                "It streams " + Formats.number(perSecond) + " messages a second, of " + meanBytes
                        + " bytes on average, each with its own write or wake-up.",
                skipped.map(reason -> "Batching is on, but skips it: " + reason
                                + ". Change that, or set batching: false for it under rpc-resources.methods.")
                        .orElse(
                                "Set rpc-resources.batching.enabled=true, or batching: true for this method under rpc-resources.methods."),
                skipped.isPresent() ? Map.of() : labels.entry(method, "batching", true)));
    }
}
