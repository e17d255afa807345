package io.github.rpcresources.profile.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OwnerLog;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.testing.FakeClocks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Event;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Also covers the collapsed form of a {@link Profile}. */
class StackTallyTest {
    /** Stands for a sample: the JDK lets nobody else make a recorded thread or stack. */
    static final class Here extends Event {}

    private static List<RecordedEvent> events;

    private final FakeClocks clocks = new FakeClocks();
    private final OwnerLog owners = new OwnerLog(clocks::nanoTime, 1 << 20, null);
    private final long inScope = clocks.nanoTime() + 1;

    @BeforeAll
    static void recordTwoStacks(@TempDir Path folder) throws IOException {
        try (var recording = new Recording()) {
            recording.enable(Here.class).withStackTrace();
            recording.start();
            left();
            right();
            recording.dump(folder.resolve("two.jfr"));
        }
        events = RecordingFile.readAllEvents(folder.resolve("two.jfr")).stream()
                .filter(event -> event.getEventType().getName().equals(Here.class.getName()))
                .toList();
    }

    private static void left() {
        new Here().commit();
    }

    private static void right() {
        new Here().commit();
    }

    @BeforeEach
    void workInAScopeForASecond() {
        var ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));
        ledger.stacks().openLog(owners);
        try (CpuScope scope = ledger.open("a;b")) {
            clocks.work(ofSeconds(1));
        }
        ledger.stacks().closeLog(owners);
    }

    private static StackRecording.Sample sample(int stack, long nanos) {
        return new StackRecording.Sample(
                events.get(stack).getThread(), nanos, events.get(stack).getStackTrace());
    }

    @Test
    void equalStacksAreCountedTogetherAndTheCommonestComesFirst() {
        var tally = new StackTally();

        Stream.of(0, 1, 1).forEach(stack -> tally.add(sample(stack, inScope), owners, null));

        assertThat(Profile.of(Profile.Mode.CPU, Duration.ofSeconds(1), tally.stacks())
                        .collapsed()
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .matches("a,b;.*recordTwoStacks:\\d+;[\\w.]+StackTallyTest.right:\\d+ 2"),
                        line -> assertThat(line).matches("a,b;.*StackTallyTest.left:\\d+ 1"));
    }

    @Test
    void aSampleFromOutsideAnyAccountBelongsToItsThreadsPool() {
        String pool = JavaThreads.poolOf(Thread.currentThread().getName());
        var all = new StackTally();
        var ofThePool = new StackTally();

        for (long nanos : List.of(inScope, clocks.nanoTime() + 1)) {
            all.add(sample(0, nanos), owners, null);
            ofThePool.add(sample(0, nanos), owners, pool);
        }

        assertThat(all.stacks()).map(Profile.Stack::owner).containsExactlyInAnyOrder("a;b", pool);
        assertThat(ofThePool.stacks()).map(Profile.Stack::owner).containsExactly(pool);
    }
}
