package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.FakeLoad;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link JvmHeap}. */
class HeapThrottleTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void recoversFromAReleasedLiveSetThoughNothingElseCollects() {
        rig.heap.shareAfterCollection = 0.95;
        rig.heap.liveShare = 0.1;
        Future<?> task = rig.start(group -> group.priority(Priority.BACKGROUND)).submit(() -> {});
        assertThat(rig.jobs().throttledBy()).isEqualTo("heap-threshold");

        rig.clocks.pass(ofSeconds(1));

        eventually(() -> assertThat(task).isDone());
        assertThat(rig.heap.collections).hasValue(1);
        assertThat(rig.jobs().throttledSecondsByReason()).isEqualTo(Map.of("heap-threshold", 1.0));
    }

    @Test
    void afterTheHeapWaitTasksRunOneAtATimeUntilThereIsRoom() {
        SimulatedExecutor sim = new SimulatedExecutor();
        sim.options.threads(4).heapWait(ofSeconds(10)).group("flush", group -> group.priority(Priority.BACKGROUND));
        sim.heap.shareAfterCollection = 0.91;
        SimulatedExecutor.Job flush = sim.job("flush", Duration.ofMillis(10)).supply(8);

        assertThat(sim.cores(Duration.ofMillis(9_900), flush)).containsExactly(0);
        sim.run(Duration.ofMillis(200));
        assertThat(sim.cores(ofSeconds(1), flush)).containsExactly(1);

        sim.heap.shareAfterCollection = 0.5;
        sim.run(Duration.ofMillis(200));
        assertThat(sim.cores(ofSeconds(1), flush)).containsExactly(4);

        sim.heap.shareAfterCollection = 0.91;
        sim.run(Duration.ofMillis(200));
        assertThat(sim.cores(ofSeconds(5), flush)).as("the wait starts anew").containsExactly(0);
    }

    @Test
    void byDefaultTheHeapWaitIsAWayOutWhenNoCollectionShowsTheRelease() {
        rig.heap.shareAfterCollection = 0.95;
        rig.heap.liveShare = 0.95;
        Future<?> task = rig.start(group -> group.priority(Priority.BACKGROUND)).submit(() -> {});
        assertThat(rig.jobs().throttledBy()).isEqualTo("heap-threshold");

        rig.clocks.pass(ofSeconds(10));

        eventually(() -> assertThat(task).isDone());
    }

    @Test
    void aTaskThatAStartedOneWaitsForIsNotHeldBack() throws Exception {
        rig.heap.shareAfterCollection = 0.95;
        TaskGroup jobs = rig.start(group -> group.priority(Priority.BACKGROUND));

        Future<String> result = rig.scheduler
                .group("blocker")
                .submit(() -> jobs.submit(() -> jobs.submit(() -> "ran").get()).get());

        assertThat(result.get()).isEqualTo("ran");
        assertThat(jobs.submit(() -> {})).isNotDone();
        assertThat(rig.jobs().queued()).isOne();
    }

    @Test
    void theTasksBeforeOneThatIsWaitedForStayHeldBack() throws Exception {
        rig.heap.shareAfterCollection = 0.95;
        TaskGroup jobs = rig.start(group -> group.priority(Priority.BACKGROUND));
        for (int i = 0; i < 100; i++) {
            jobs.execute(() -> {});
        }

        Future<String> result = rig.scheduler
                .group("blocker")
                .submit(() -> jobs.submit(() -> "ran").get());

        assertThat(result.get()).isEqualTo("ran");
        assertThat(rig.jobs().queued()).isEqualTo(100);
    }

    @Test
    void collectionsAreAskedForRarelyAndOnlyWhileATaskWaits() {
        rig.heap.shareAfterCollection = 0.95;
        HeapThrottle gate = new HeapThrottle(0.9, rig.heap, 0);
        List<Integer> collectedAtSeconds = new ArrayList<>();
        for (int second = 0; second < 100; second++) {
            long now = ofSeconds(second).toNanos();
            if (gate.isClosed(now) && gate.wantsCollection(now)) {
                collectedAtSeconds.add(second);
                gate.collected(now, now);
            }
        }

        assertThat(collectedAtSeconds).containsExactly(1, 3, 7, 15, 31, 61, 91);
        assertThat(gate.wantsCollection(ofSeconds(500).toNanos())).isFalse();
    }

    @Test
    void aSlowCollectionPutsOffTheNext() {
        rig.heap.shareAfterCollection = 0.95;
        HeapThrottle gate = new HeapThrottle(0.9, rig.heap, 0);
        gate.collected(0, ofSeconds(2).toNanos());
        long now = ofSeconds(100).toNanos();

        assertThat(gate.isClosed(now)).isTrue();
        assertThat(gate.wantsCollection(now)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseG1GC", "-XX:+UseSerialGC"})
    void aRealHeapPausesForLiveObjectsButNotForGarbage(String collector) throws Exception {
        String output =
                OwnJvm.run(FillsTheHeap.class, List.of(), collector, "-Xmx64m", "-Xms64m", "-XX:TieredStopAtLevel=1");

        assertThat(output.lines()).containsSubsequence("garbage: null", "live: heap-threshold", "released: ran");
    }

    /** Runs in a JVM with a small heap, and prints what holds a background task back. */
    static final class FillsTheHeap {
        private static final int CHUNK_BYTES = 16 * 1024;
        private static final List<byte[]> LIVE = new ArrayList<>();

        private FillsTheHeap() {}

        private static DefaultPriorityExecutor newExecutor() {
            Clocks clocks = new JvmClocks();
            SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
            Settings settings = Settings.builder()
                    .executor(options -> options.heapThreshold(0.9)
                            .heapWait(Duration.ofHours(1))
                            .group("jobs", group -> group.priority(Priority.BACKGROUND)))
                    .build();
            return new DefaultPriorityExecutor(
                    ExecutorSettings.of(settings),
                    new Ledger(true, clocks, windows),
                    windows,
                    new FakeLoad(),
                    Rig.newTimer(clocks),
                    Runnable::run);
        }

        public static void main(String[] args) throws Exception {
            DefaultPriorityExecutor scheduler = newExecutor();
            TaskGroup jobs = scheduler.group("jobs");
            GroupHandle figures = scheduler.groups().get(0);

            boolean everOver = false;
            for (int i = 0; i < 20_000; i++) {
                LIVE.add(new byte[CHUNK_BYTES]);
                LIVE.clear();
                // A low threshold, so that the garbage is over it for much of the time under any collector.
                everOver |= i % 50 == 0 && new JvmHeap().isOverAfterCollection(0.25);
            }
            jobs.submit(() -> {}).get(30, TimeUnit.SECONDS);
            System.out.println(
                    "garbage: " + (everOver ? "over" : figures.snapshot().throttledBy()));

            Runtime runtime = Runtime.getRuntime();
            System.gc();
            long missing = (long) (0.91 * (double) runtime.maxMemory()) - JvmHeap.usedAfterCollection();
            for (long i = 0; i < missing / CHUNK_BYTES; i++) {
                LIVE.add(new byte[CHUNK_BYTES]);
            }
            System.gc();
            // A second executor has no earlier reading of the heap to go by.
            scheduler = newExecutor();
            jobs = scheduler.group("jobs");
            figures = scheduler.groups().get(0);
            Future<String> held = jobs.submit(() -> "ran");
            System.out.println("live: " + figures.snapshot().throttledBy());

            LIVE.clear();
            System.out.println("released: " + held.get(30, TimeUnit.SECONDS));
        }
    }
}
