package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.StreamStats;
import io.github.rpcresources.cpu.internal.Traffic;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.Windows;
import java.util.Optional;

/** Watches one streaming method, in case it is chatty and is not being batched. */
final class StreamRules {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;
    private static final int SMALL_BYTES = 4096;

    private final String method;
    private final Batching batching;
    private final Rate calls;
    private final Rate messages;
    private final Rate bytes;
    private final Rate batched;

    StreamRules(String method, Traffic traffic, Batching batching, Windows windows) {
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
        double perSecond = messages.perNano() * 1e9;
        long count = messages.growth();
        if (perSecond < CHATTY_PER_SECOND
                || count <= 10 * batched.growth()
                || count < CHATTY_PER_CALL * calls.growth()) {
            return Optional.empty();
        }
        long meanBytes = bytes.growth() / count;
        if (meanBytes > SMALL_BYTES) {
            return Optional.empty();
        }
        return Optional.of(
                new Advice(
                        method,
                        "It streams " + Words.number(perSecond) + " messages a second, of " + meanBytes
                                + " bytes on average, each with its own write or wake-up.",
                        batching.whyServerSkips(method)
                                .map(reason -> "Batching is on, but skips it: " + reason
                                        + ". Change that, or set batching: false for it under rpc-resources.methods.")
                                .orElse(
                                        "Set rpc-resources.batching.enabled=true, or batching: true for this method under rpc-resources.methods.")));
    }
}
