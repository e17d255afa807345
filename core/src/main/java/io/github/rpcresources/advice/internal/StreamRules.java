package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.settings.OperationRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Names the chatty streams that are not being batched, and says when batching has run out of memory. */
public final class StreamRules {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;
    private static final int SMALL_BYTES = 4096;

    private StreamRules() {}

    public static List<Advice> advise(Facts facts) {
        Series minute = facts.series().lastMinute();
        List<Advice> advice = new ArrayList<>();
        double seconds = minute.secondsForRate(CoreTotals.MESSAGES);
        minute.bySubject(CoreTotals.MESSAGES).forEach((method, messages) -> {
            double perSecond = messages / seconds;
            long meanBytes = minute.get(CoreTotals.BYTES, method) / messages;
            boolean chatty = perSecond >= CHATTY_PER_SECOND
                    && messages >= CHATTY_PER_CALL * minute.get(CoreTotals.CALLS, method);
            boolean batched = messages <= 10 * minute.get(CoreTotals.BATCHED_MESSAGES, method);
            if (chatty
                    && !batched
                    && !UnsentRules.hasSlowReaders(method, facts.streams())
                    && meanBytes <= SMALL_BYTES
                    && !Boolean.FALSE.equals(facts.settings().rulesFor(method).first(OperationRule::batching))) {
                String finding = "It streams " + Formats.number(perSecond) + " messages a second, of " + meanBytes
                        + " bytes on average, each with its own write or wake-up.";
                advice.add(notBatched(method, finding, facts));
            }
        });
        Series underThisLimit =
                minute.sinceChangeOf(settings -> BatchingSettings.of(settings).memoryLimitBytes());
        if (underThisLimit.sum(CoreTotals.MEMORY_DENIALS) > 0) {
            memoryLimitReached(facts.batching()).ifPresent(advice::add);
        }
        return advice;
    }

    private static Advice notBatched(String method, String finding, Facts facts) {
        if (requireNonNullElse(
                facts.settings().rulesFor(method).first(OperationRule::batching),
                BatchingSettings.of(facts.settings()).enabled())) {
            return new Advice(
                    method,
                    finding,
                    "Batching is on, but skips it: " + whySkipped(method, facts.batching())
                            + ". Change that, or set batching: false for it under rpc-resources.methods.",
                    Map.of());
        }
        return new Advice(
                method,
                finding,
                "Set rpc-resources.batching.enabled=true, or batching: true for this method under rpc-resources.methods.",
                EntryLabels.of(facts.settings()).entry(method, "batching", true));
    }

    private static String whySkipped(String method, BatchingSnapshot batching) {
        return Optional.ofNullable(batching.reason())
                .or(() -> batching.methods().stream()
                        .filter(row -> row.side().equals("server") && row.name().equals(method))
                        .findFirst()
                        .map(BatchingSnapshot.Method::reason))
                .orElse("read-ahead is off, or the messages are compressed");
    }

    /** There is nothing to say once batching has been switched off. */
    private static Optional<Advice> memoryLimitReached(BatchingSnapshot batching) {
        Long limit = batching.memoryLimit();
        Long held = batching.memoryBytes();
        if (limit == null || held == null) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                "rpc-resources.batching.memory-limit",
                "Streams went unbatched in the last minute, since together they had reached the limit of "
                        + Formats.megabytes(limit) + ". They hold " + Formats.megabytes(held) + " now.",
                "Look for streams whose reader has stalled. If there are none and the process has memory to spare, raise rpc-resources.batching.memory-limit.",
                Map.of()));
    }
}
