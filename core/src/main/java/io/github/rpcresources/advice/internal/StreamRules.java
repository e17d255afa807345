package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.Traffic;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.Windows;
import java.util.Optional;

/** Watches one streaming method that is not batched, in case it should be. */
final class StreamRules {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;
    private static final int SMALL_BYTES = 4096;

    private final String method;
    private final Traffic traffic;
    private final Rate messages;

    StreamRules(String method, Traffic traffic, Windows windows) {
        this.method = method;
        this.traffic = traffic;
        this.messages = windows.rate(traffic::messages);
    }

    Optional<Advice> advise() {
        double perSecond = messages.perNano() * 1e9;
        if (perSecond < CHATTY_PER_SECOND) {
            return Optional.empty();
        }
        long meanBytes = traffic.bytes() / traffic.messages();
        if (meanBytes > SMALL_BYTES || traffic.messages() < CHATTY_PER_CALL * traffic.calls()) {
            return Optional.empty();
        }
        return Optional.of(
                new Advice(
                        method,
                        "It streams " + Words.number(perSecond) + " messages a second, of " + meanBytes
                                + " bytes on average, each with its own write or wake-up.",
                        "Set rpc-resources.batching.enabled=true, or batching: true for this method under rpc-resources.methods."));
    }
}
