package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Facts;
import java.util.List;
import java.util.Map;

/** Names the event loops that are saturated. */
public final class EventLoopRules {
    private EventLoopRules() {}

    public static List<Advice> advise(Facts facts) {
        return facts.cpu().transportThreads().stream()
                .filter(loop -> loop.utilization() >= SpareCpu.SATURATED)
                .map(loop -> new Advice(
                        loop.name(),
                        "This event loop used " + Formats.percent(loop.utilization())
                                + " of a core in the last minute. Every call on its connections queues behind it.",
                        "Spread the load over more connections, and keep handlers off directExecutor. For streams of small messages, rpc-resources.batching.enabled should be true.",
                        Map.of()))
                .toList();
    }
}
