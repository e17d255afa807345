package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.compat.internal.Frames;
import io.github.rpcresources.compat.internal.TransportStream;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Covers {@code Batch}, {@code Frames}, {@code SendAllowance} and {@code LingeringFlush}. */
class OutboxTest {
    private static final int BATCH_BYTES = 16 * 1024;

    private final FakeWire wire = new FakeWire();
    private final MemoryBudget memory = new MemoryBudget(200 * 1024);
    private final StreamStats stats = new StreamStats("a/b", "server", new SlidingWindows(() -> 0));
    private long nanos = Long.MAX_VALUE - 5000;
    private final Outbox outbox = outboxOn(wire);

    private Outbox outboxOn(FakeWire stream) {
        return new Outbox(
                stream, stream, BATCH_BYTES, new SendAllowance(stream, BATCH_BYTES, memory), stats, () -> nanos);
    }

    private static void send(Outbox through, int count, int size) {
        IntStream.range(0, count).forEach(i -> through.send(new ByteArrayInputStream(new byte[size])));
    }

    private void send(int count) {
        send(outbox, count, 8);
    }

    private void turnOfTheLoopAfter(long micros) {
        nanos += micros * 1000;
        wire.tasks.remove().run();
    }

    @Test
    void aLoneMessageLeavesAtOnceWithoutTheEventLoop() {
        send(1);

        assertThat(wire.writes).containsExactly(1);
        assertThat(wire.tasks).isEmpty();
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void messagesBehindOneThatIsStillQueuedShareTheLoopsNextTurn() {
        send(4);
        turnOfTheLoopAfter(0);

        assertThat(wire.writes).containsExactly(1, 3);
        assertThat(wire.tasks).isEmpty();
    }

    @Test
    void aMessageThatTheLoopCutsOffWhileItIsBeingSerialisedGoesInTheNextBatch() {
        send(2);

        outbox.send(new ByteArrayInputStream(new byte[] {1, 2, 3}) {
            @Override
            public int readNBytes(byte[] into, int offset, int length) {
                turnOfTheLoopAfter(0);
                return super.readNBytes(into, offset, length);
            }
        });
        turnOfTheLoopAfter(0);

        assertThat(wire.writes).containsExactly(1, 1, 1);
        assertThat(wire.lastFrames).containsExactly(0, 0, 0, 0, 3, 1, 2, 3);
    }

    @Test
    void aStreamThatSendsBackToBackLingersOnlyWhileItsBatchGrows() {
        send(21);
        turnOfTheLoopAfter(0);

        send(2);
        turnOfTheLoopAfter(10);
        assertThat(wire.writes).containsExactly(1, 20);
        turnOfTheLoopAfter(10);

        assertThat(wire.writes).containsExactly(1, 20, 2);
    }

    @Test
    void aStreamThatSendsBackToBackGoesOnBatchingWhenItsQueueEmptiesButNotAfterAPause() {
        send(21);
        turnOfTheLoopAfter(0);
        wire.queued = 0;

        send(2);
        turnOfTheLoopAfter(10);
        turnOfTheLoopAfter(10);
        wire.queued = 0;
        send(1);

        assertThat(wire.writes).containsExactly(1, 20, 2, 1);
        assertThat(wire.tasks).isEmpty();
    }

    @Test
    void aSenderThatFlowControlCutOffIsStillSendingBackToBack() {
        send(outbox, 18, 1000);
        wire.queued = 0;
        turnOfTheLoopAfter(10);
        turnOfTheLoopAfter(10);
        wire.queued = 0;

        send(3);
        turnOfTheLoopAfter(10);
        turnOfTheLoopAfter(10);

        assertThat(wire.writes).containsExactly(1, 16, 1, 3);
    }

    @Test
    void aBatchThatKeepsGrowingLeavesWithinFiftyMicroseconds() {
        send(21);
        turnOfTheLoopAfter(0);

        for (int micros = 0; micros < 50 && wire.writes.size() == 2; micros++) {
            send(1);
            turnOfTheLoopAfter(1);
        }

        assertThat(wire.writes).hasSize(3).last().matches(messages -> messages > 30);
    }

    @Test
    void theThresholdRisesWhenItIsReachedAndFallsOnceTheStreamIsIdle() {
        send(outbox, 40, 1000);
        outbox.flush(FlushCause.CALLBACK);
        assertThat(wire.threshold).isEqualTo(8 * BATCH_BYTES);

        memory.sweep();
        memory.sweep();
        assertThat(memory.usedBytes()).as("while the reader is stalled").isEqualTo(7 * BATCH_BYTES);

        wire.queued = 0;
        memory.sweep();
        assertThat(wire.threshold).isEqualTo(TransportStream.STOCK_READY_THRESHOLD);
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void pastTheLimitStreamsKeepTheStockThresholdAndThenStopBatching() {
        List<FakeWire> streams = Stream.generate(FakeWire::new).limit(7).toList();
        List<Outbox> outboxes = streams.stream().map(this::outboxOn).toList();

        outboxes.forEach(each -> {
            send(each, 40, 1000);
            each.flush(FlushCause.CALLBACK);
        });

        assertThat(streams)
                .filteredOn(each -> each.threshold > TransportStream.STOCK_READY_THRESHOLD)
                .hasSize(1);
        assertThat(streams.get(5).writes).hasSize(4);
        assertThat(streams.get(6).writes).hasSize(40);
        assertThat(stats.reason()).contains("memory-limit");
    }

    @Test
    void aStreamThatWasAbandonedGivesItsMemoryBack() {
        send(outboxOn(new FakeWire()), 100, 1000);
        assertThat(memory.usedBytes()).isPositive();

        eventually(() -> {
            System.gc();
            memory.sweep();
            return memory.usedBytes() == 0;
        });
    }

    /** A stream whose socket takes nothing until the test says so. */
    private static final class FakeWire implements TransportStream, TransportStream.Sink {
        final Queue<Runnable> tasks = new ArrayDeque<>();
        final List<Integer> writes = new ArrayList<>();
        byte[] lastFrames;
        int queued;
        int threshold = STOCK_READY_THRESHOLD;

        @Override
        public Executor eventLoop() {
            return tasks::add;
        }

        @Override
        public int queuedBytes() {
            return queued;
        }

        @Override
        public boolean isGone() {
            return false;
        }

        @Override
        public boolean moveReadyThreshold(int from, int to) {
            assertThat(threshold).isEqualTo(from).isGreaterThan(queued);
            threshold = to;
            return true;
        }

        @Override
        public void cancel(Status status) {
            throw status.asRuntimeException();
        }

        @Override
        public <W extends Writer> W writeThrough(Function<Sink, W> newWriter) {
            return newWriter.apply(this);
        }

        @Override
        public <R extends Reader> R readInto(Function<Inbound, R> newReader) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int sizeLimit() {
            return Integer.MAX_VALUE;
        }

        @Override
        public boolean isCompressing() {
            return false;
        }

        @Override
        public boolean isClosed() {
            return false;
        }

        @Override
        public void writeMessage(InputStream message) {
            writes.add(1);
            queued += Frames.PREFIX_BYTES + Batch.knownLength(message);
        }

        @Override
        public void writeFrames(byte[] frames, int length) {
            writes.add(Frames.count(frames, length));
            lastFrames = Arrays.copyOf(frames, length);
            queued += length;
        }
    }
}
