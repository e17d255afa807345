package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.FlushCause;
import io.github.rpcresources.batching.internal.StreamStats;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.Arrays;
import java.util.function.Consumer;

/** The meters of each batched method, on each side. */
final class BatchingMeters {
    private BatchingMeters() {}

    static void bind(Batching batching, Meters meters) {
        Meters.Source<Batching> all = meters.of(batching, Tags.empty());
        all.gauge(
                "batching.active",
                "1 if batching is switched on and supported, otherwise 0",
                from -> from.isActive() ? 1 : 0);
        all.gaugeOnce(
                Batching::isActive,
                "batching.memory",
                BaseUnits.BYTES,
                "Memory that streams hold for batching",
                Batching::memoryBytes);
        all.optionalGauge(
                "batching.memory.limit",
                BaseUnits.BYTES,
                "Memory that streams may hold for batching",
                from -> from.isActive() ? from.memoryLimit() : null);
        Consumer<StreamStats> bind = stream ->
                bind(meters.of(stream, Meters.methodTags(stream.name()).and("side", stream.side())));
        batching.serverStats().watch(bind);
        batching.clientStats().watch(bind);
    }

    private static void bind(Meters.Source<StreamStats> meters) {
        meters.count("batching.messages", "Messages sent in batches", StreamStats::messages);
        meters.count(
                "batching.batches",
                "Batches sent",
                stream -> Arrays.stream(FlushCause.values())
                        .mapToLong(stream::flushes)
                        .sum());
        meters.bytes("batching.sent", "Size of the batches sent", StreamStats::bytes);
        meters.count("batching.unbatched", "Messages sent the stock way", StreamStats::unbatchedMessages);
        meters.count("batching.read.ahead", "Messages received through read-ahead", StreamStats::readAheadMessages);
    }
}
