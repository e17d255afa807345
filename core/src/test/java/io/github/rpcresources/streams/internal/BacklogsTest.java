package io.github.rpcresources.streams.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.DirectMemory;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/**
 * Made-up streams on a made-up clock. It covers {@link Backlog}, {@link MemoryLimit}, {@link MethodBacklogs}, {@link StreamLimit},
 * {@link NotHeld} and {@link StreamSettings}.
 */
class BacklogsTest {
    private static final int MB = 1 << 20;
    private static final long LIMIT = 8 * MB;

    private long nanos;
    private final Backlogs all = new Backlogs(new StreamSettings(true, LIMIT, Duration.ofMinutes(1)), () -> nanos);
    private final MethodBacklogs method = all.served("a.B/C");

    private final class Pipe implements Backlog.Owner {
        final Backlog backlog = all.newBacklog(method, this);
        long queued;
        StreamLimit endedBy;

        Pipe send(int messages, int bytes) {
            for (int i = 0; i < messages && endedBy == null; i++) {
                backlog.noteUnaskedSend();
                sendAsAsked(bytes);
            }
            return this;
        }

        void sendAsAsked(int bytes) {
            backlog.wrote(bytes);
            queued += bytes;
        }

        @Override
        public long queuedBytes() {
            return queued;
        }

        @Override
        public boolean end(StreamLimit limit) {
            assertThat(endedBy).isNull();
            endedBy = limit;
            queued = 0;
            backlog.close();
            return true;
        }

        @Override
        public Thread heldSender() {
            return null;
        }
    }

    private void pass(double seconds) {
        for (int sweeps = 0; sweeps < seconds * 5; sweeps++) {
            nanos += MILLISECONDS.toNanos(200);
            all.tick();
        }
    }

    @Test
    void aStreamHasStalledAfterTwoSecondsWithNoProgressAndNoLongerOnceAByteLeaves() {
        Pipe pipe = new Pipe().send(10, 10_000);

        pass(1.8);
        assertThat(all.snapshot().stalled()).isZero();
        pipe.send(1, 10_000);
        pass(0.6);
        assertThat(all.snapshot().stalled()).isOne();

        pipe.queued--;
        assertThat(all.snapshot().stalled()).isZero();
        assertThat(all.snapshot().unsentBytes()).isEqualTo(109_999);
    }

    @Test
    void aStreamThatWasIdleForLongHasNotStalledWhenItSendsAgain() {
        Pipe pipe = new Pipe().send(1, 100);
        pipe.queued = 0;
        pass(120);

        pipe.send(1, 100);
        pass(1);

        assertThat(pipe.endedBy).isNull();
        assertThat(all.snapshot().stalled()).isZero();
    }

    @Test
    void theStallTimeoutSparesAStreamThatCrawls() {
        Pipe stopped = new Pipe().send(10, 10_000);
        Pipe crawling = new Pipe().send(10, 10_000);

        for (int i = 0; i < 4; i++) {
            pass(30);
            crawling.queued--;
        }

        assertThat(stopped.endedBy).isEqualTo(StreamLimit.STALL_TIMEOUT);
        assertThat(crawling.endedBy).isNull();
    }

    @Test
    void aStallTimeoutOfZeroMeansNever() {
        all.reconfigure(new StreamSettings(true, LIMIT, Duration.ZERO));
        Pipe stopped = new Pipe().send(10, 10_000);

        pass(600);

        assertThat(stopped.endedBy).isNull();
    }

    @Test
    void theLimitEndsStalledStreamsFirstAndThenTheLargest() {
        Pipe stalled = new Pipe().send(2, MB / 2);
        pass(3);
        Pipe small = new Pipe().send(2, MB);
        Pipe large = new Pipe().send(6, MB);
        large.backlog.noteNotHeld(NotHeld.MAY_NOT_BLOCK);

        pass(0.2);

        assertThat(Stream.of(stalled, small, large).map(pipe -> pipe.endedBy))
                .containsExactly(StreamLimit.MEMORY_LIMIT, null, StreamLimit.MEMORY_LIMIT);
        assertThat(all.snapshot().methods()).singleElement().satisfies(row -> {
            assertThat(row.endedByMemoryLimit()).isEqualTo(2);
            assertThat(row.notHeldBecause()).contains("event loop");
        });
    }

    @Test
    void tinyMessagesCountForTheMemoryThatTheyTake() {
        Pipe chatty = new Pipe().send(100_000, 10);

        pass(0.2);

        assertThat(chatty.endedBy).isEqualTo(StreamLimit.MEMORY_LIMIT);
    }

    @Test
    void aSenderThatAsksIsNotEndedForMemoryAndEndsNoOther() {
        var asking = new Pipe();
        asking.sendAsAsked(20 * MB);
        Pipe plain = new Pipe().send(2, MB);

        pass(10);

        assertThat(all.snapshot().ended()).isZero();
        assertThat(all.snapshot().unsentBytes()).isEqualTo(asking.queued + plain.queued);
    }

    @Test
    void withoutBackpressureNoneIsEnded() {
        all.reconfigure(new StreamSettings(false, LIMIT, Duration.ofSeconds(1)));
        new Pipe().send(100, MB);

        pass(10);

        assertThat(all.snapshot().ended()).isZero();
        assertThat(method.unsentBytes()).isEqualTo(100L * MB);
    }

    @Test
    void aShutdownLetsStalledSendersGoFirstAndTheRestAtTheClose() {
        Pipe stalled = new Pipe().send(2, 1000);
        pass(3);
        Pipe moving = new Pipe().send(2, 1000);

        all.beginShutdown();
        assertThat(all.holdsSenderOf(stalled.backlog)).isFalse();
        assertThat(all.holdsSenderOf(moving.backlog)).isTrue();

        all.close();
        assertThat(all.holdsSenderOf(moving.backlog)).isFalse();
    }

    @Test
    void aMethodWhoseStreamsAreAllHiddenHasNoFigure() {
        method.countStream(false);
        assertThat(method.unsentBytes()).isNull();

        method.countStream(true);
        assertThat(method.unsentBytes()).isZero();
    }

    @Test
    void theDefaultLimitIsAQuarterOfTheDirectMemory() {
        all.reconfigure(StreamSettings.of(Settings.DEFAULTS));

        assertThat(all.snapshot().memoryLimit()).isEqualTo(DirectMemory.maxBytes() / 4);
        assertThat(all.hasBackpressure()).isFalse();
    }

    @Property(seed = "20270101", tries = 100)
    void theTotalIsExactAndWithinTheLimitAfterEachSweepAndNothingIsLeftAtTheEnd(@ForAll long seed) {
        var random = new Random(seed);
        long wholeWindow = all.memory().windowBytes();
        List<Pipe> pipes = Stream.generate(Pipe::new).limit(6).toList();

        for (int step = 0; step < 60; step++) {
            Pipe pipe = pipes.get(random.nextInt(pipes.size()));
            switch (random.nextInt(4)) {
                case 0 -> pipe.send(2 + random.nextInt(50), 1 + random.nextInt(100_000));
                case 1 -> pipe.queued -= random.nextLong(pipe.queued + 1);
                case 2 -> pipe.backlog.look();
                default -> {
                    pass(0.2);
                    assertThat(all.snapshot().unsentBytes())
                            .isEqualTo(
                                    pipes.stream().mapToLong(Pipe::queuedBytes).sum())
                            .isLessThanOrEqualTo(LIMIT);
                }
            }
        }
        pipes.forEach(pipe -> pipe.backlog.close());

        assertThat(all.snapshot().unsentBytes()).isZero();
        assertThat(all.memory().windowBytes()).isEqualTo(wholeWindow);
    }
}
