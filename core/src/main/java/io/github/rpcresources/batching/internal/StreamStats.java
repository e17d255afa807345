package io.github.rpcresources.batching.internal;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batching figures of one method on one side. */
public final class StreamStats {
    private final String name;
    private final String side;
    private final StripedHistogram messagesPerBatch;
    private final LongAdder messages = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder unbatchedMessages = new LongAdder();
    private final LongAdder readAheadMessages = new LongAdder();
    private final LongAdder[] flushes =
            Stream.generate(LongAdder::new).limit(FlushCause.values().length).toArray(LongAdder[]::new);
    private volatile @Nullable FallbackReason reason;

    StreamStats(String name, String side, SlidingWindows windows) {
        this.name = name;
        this.side = side;
        this.messagesPerBatch = windows.histogram();
    }

    @SuppressWarnings("EnumOrdinal") // An index into our own array.
    private LongAdder flushCounter(FlushCause cause) {
        return flushes[cause.ordinal()];
    }

    void countBatch(int count, int size, FlushCause cause) {
        messages.add(count);
        bytes.add(size);
        messagesPerBatch.record(count);
        flushCounter(cause).increment();
    }

    void countUnbatched(FallbackReason why) {
        note(why);
        unbatchedMessages.increment();
    }

    void countReadAhead(int count) {
        readAheadMessages.add(count);
    }

    /** Every call has a first request, so that reason hides no other. */
    void note(FallbackReason why) {
        if (reason != why && (reason == null || why != FallbackReason.FIRST_REQUEST)) {
            reason = why;
        }
    }

    public String name() {
        return name;
    }

    public String side() {
        return side;
    }

    public long messages() {
        return messages.sum();
    }

    public long bytes() {
        return bytes.sum();
    }

    public long flushes(FlushCause cause) {
        return flushCounter(cause).sum();
    }

    public long unbatchedMessages() {
        return unbatchedMessages.sum();
    }

    public long readAheadMessages() {
        return readAheadMessages.sum();
    }

    /** Returns the messages that were sent in batches or read ahead. */
    public long messagesEitherWay() {
        return messages() + readAheadMessages();
    }

    /** Returns why calls or messages last took the stock path, if any did. */
    @Nullable
    String reason() {
        FallbackReason why = reason;
        return why == null ? null : why.text;
    }

    BatchingSnapshot.Method snapshot() {
        Map<String, Long> byCause = new LinkedHashMap<>();
        for (FlushCause cause : FlushCause.values()) {
            byCause.put(cause.label(), flushes(cause));
        }
        return new BatchingSnapshot.Method(
                name,
                side,
                messages(),
                byCause.values().stream().mapToLong(Long::longValue).sum(),
                bytes(),
                messagesPerBatch.lastMinute(),
                Collections.unmodifiableMap(byCause),
                unbatchedMessages(),
                readAheadMessages(),
                reason());
    }

    void declareMeters(Meters all) {
        Meters meters = all.ofMethod(name).tagged("side", side);
        meters.count("batching.messages", "Messages sent in batches", messages::sum);
        meters.count(
                "batching.batches",
                "Batches sent",
                () -> Stream.of(flushes).mapToLong(LongAdder::sum).sum());
        meters.bytes("batching.sent", "Size of the batches sent", bytes::sum);
        meters.count("batching.unbatched", "Messages sent the stock way", unbatchedMessages::sum);
        meters.count("batching.read.ahead", "Messages received through read-ahead", readAheadMessages::sum);
    }
}
