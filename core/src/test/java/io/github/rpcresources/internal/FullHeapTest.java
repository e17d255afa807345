package io.github.rpcresources.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.util.internal.Alarm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers {@link Threads}, its {@link Sampler} and their {@code Recovery}, and the parts that rely on them. */
@Tag("matrix")
class FullHeapTest {
    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseG1GC", "-XX:+UseSerialGC"})
    void everythingGoesOnAfterTheHeapWasFullForAMoment(String collector) throws Exception {
        String output = OwnJvm.run(
                Scenario.class,
                List.of(),
                collector,
                "-Xmx32m",
                "-XX:-ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1");

        assertThat(output).contains("Everything went on");
    }

    /** Keeps every kind of thread busy while another fills the heap, and then checks each. */
    static final class Scenario {
        private static final int ROUNDS = 4;
        private static final int BATCHES = 200;

        private static volatile Object[] hoard;

        private final RpcResources resources = RpcResources.builder()
                .cpu(cpu -> cpu.sampleInterval(Duration.ofMillis(10)))
                .executor(executor -> executor.threads(2)
                        .group("free", group -> {})
                        .group("limited", group -> group.priority(Priority.LOW).cpuLimit(CpuLimit.cores(0.5))))
                .build();
        private final TaskGroup free = resources.executor().group("free");
        private final TaskGroup limited = resources.executor().group("limited");
        private final SlotPool pool =
                resources.slots().pool("pool", slots -> slots.limit(1).maxWait(Duration.ofMillis(30)));
        private final Threads threads = new Threads();
        private final Executor batching = GrpcResources.of(resources).batchingExecutor();
        private final List<Executor> executors = List.of(
                batching,
                threads::handOver,
                threads,
                threads::refuseCall,
                task -> threads.schedule(1_000_000, task),
                free);

        private final List<Future<?>> futures = new ArrayList<>(4 * BATCHES);
        private final AtomicInteger samples = new AtomicInteger();
        private final AtomicInteger ran = new AtomicInteger();
        private final Runnable count = ran::incrementAndGet;
        private final AtomicInteger rings = new AtomicInteger();

        /** Sets itself again, as a queue's does while somebody waits. No later arrival makes up for a lost setting. */
        private final Alarm alarm = threads.timer().newAlarm(this::ring);

        private int accepted;

        public static void main(String[] args) throws Exception {
            Scenario scenario = new Scenario();
            scenario.threads.startSampler(Duration.ofMillis(10), List.of(scenario.samples::incrementAndGet));
            scenario.ring();
            scenario.round(() -> {});
            for (int i = 0; i < ROUNDS; i++) {
                scenario.round(Scenario::fillTheHeap);
            }
            System.out.println("Everything went on");
        }

        private void ring() {
            rings.incrementAndGet();
            alarm.ringWithin(1_000_000);
        }

        private void round(Runnable disturbance) throws Exception {
            Slot held = pool.acquire(Priority.NORMAL);
            for (int i = 0; i < 10; i++) {
                submitOneOfEach();
            }
            List<Thread> ours = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith("rpc-resources"))
                    .toList();
            Thread other = new Thread(disturbance);
            other.start();
            for (int i = 10; i < BATCHES && other.isAlive(); i++) {
                try {
                    submitOneOfEach();
                } catch (OutOfMemoryError notAccepted) {
                    // The caller knows, which is all that can be asked.
                }
                LockSupport.parkNanos(2_000_000);
            }
            other.join();

            int sampled = samples.get();
            await("the sampler", () -> samples.get() > sampled);
            int rung = rings.get();
            await("the alarm", () -> rings.get() > rung);
            await("accepted tasks", () -> ran.get() >= accepted);
            await("futures and waits", () -> futures.stream().allMatch(Future::isDone));
            await(
                    "the executor's counts",
                    () -> resources.snapshot().executor().groups().stream()
                            .allMatch(group -> group.queued() == 0 && group.running() == 0 && group.paused() == 0));
            await("the lives of " + ours, () -> ours.stream().allMatch(Thread::isAlive));
            held.close();
            pool.tryAcquire(Priority.NORMAL).orElseThrow().close();
            limited.submit(() -> {}).get(20, SECONDS);
            futures.clear();
        }

        private void submitOneOfEach() {
            for (int i = 0; i < executors.size(); i++) {
                executors.get(i).execute(count);
                accepted++;
            }
            futures.add(pool.runAsync(Priority.NORMAL, () -> CompletableFuture.completedFuture(null)));
            futures.add(free.submit(() -> new byte[1024].length));
            futures.add(limited.submit(() -> {
                for (int i = 0; i < 3; i++) {
                    spin();
                    Tasks.checkpoint();
                }
            }));
            AtomicInteger steps = new AtomicInteger();
            futures.add(limited.submitResumable(() -> {
                spin();
                return steps.incrementAndGet() == 3;
            }));
        }

        private static void spin() {
            long end = System.nanoTime() + 500_000;
            while (System.nanoTime() - end < 0) {
                Thread.onSpinWait();
            }
        }

        /** Takes every byte, goes on taking what comes free for 100 ms, and lets go. */
        private static void fillTheHeap() {
            long holdNanos = MILLISECONDS.toNanos(100);
            for (int size = 1 << 14; size > 0; size >>= 7) {
                takeAll(size);
            }
            for (long start = System.nanoTime(); System.nanoTime() - start < holdNanos; ) {
                takeAll(1);
                LockSupport.parkNanos(5_000_000);
            }
            hoard = null;
        }

        private static void takeAll(int size) {
            try {
                while (true) {
                    Object[] piece = new Object[size];
                    piece[0] = hoard;
                    hoard = piece;
                }
            } catch (OutOfMemoryError full) {
                // That was the aim.
            }
        }

        private static void await(String what, BooleanSupplier condition) throws InterruptedException {
            long deadline = System.nanoTime() + SECONDS.toNanos(20);
            while (!condition.getAsBoolean()) {
                if (System.nanoTime() - deadline > 0) {
                    throw new AssertionError("Did not go on: " + what);
                }
                Thread.sleep(5);
            }
        }
    }
}
