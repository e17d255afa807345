package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link JavaThreads} and {@link HiddenThreads}. */
class ThreadPoolsTest {
    private final FakeClocks clocks = new FakeClocks();
    private final Ledger ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));

    private static void onThread(String name, Runnable work) throws InterruptedException {
        var thread = new Thread(work, name);
        thread.start();
        thread.join();
    }

    private Map<String, Double> rows() {
        return ledger.snapshot(List.of()).threads().stream()
                .collect(Collectors.toMap(CpuSnapshot.ThreadPool::name, CpuSnapshot.ThreadPool::cpuSeconds));
    }

    @ParameterizedTest
    @CsvSource({
        "grpc-default-executor-12, grpc-default-executor-N",
        "http-nio-8080-exec-3, http-nio-N-exec-N",
        "log4j2-s3-worker7, log4j2-s3-workerN",
        "job-0f8fad5b-d9cb-469f-a165-70867728950e, job-N",
        "Pool@1b6d3586-facade, Pool@N-facade",
        "' ', unnamed"
    })
    void numbersAreFoldedOutOfNames(String thread, String pool) {
        assertThat(JavaThreads.poolOf(thread)).isEqualTo(pool);
    }

    @Test
    void aPoolHoldsOnlyWhatItsThreadsBilledToNobodyAndKeepsItWhenTheyEnd() throws InterruptedException {
        onThread("worker-1", () -> {
            clocks.work(ofMillis(250));
            ledger.snapshot(List.of());
        });
        onThread("worker-2", () -> {
            clocks.work(ofMillis(500));
            try (CpuScope scope = ledger.open("named")) {
                clocks.work(ofMillis(300));
                ledger.snapshot(List.of());
                ledger.sample();
                clocks.work(ofMillis(300));
                ledger.snapshot(List.of());
            }
        });

        assertThat(rows()).containsExactly(Map.entry("worker-N", 0.75));
        assertThat(ledger.snapshot(List.of()).unexplainedSeconds()).isZero();
    }

    @Test
    void aThreadThatBilledCountsThoughNoSweepEverSawIt() throws InterruptedException {
        onThread("brief-1", () -> {
            clocks.work(ofMillis(4));
            ledger.open("named").close();
        });

        assertThat(rows()).containsExactly(Map.entry("brief-N", 0.004));
    }

    @Test
    void whereTheSystemNamesNoHiddenThreadsTheRestOfTheProcessIsOneRow() throws InterruptedException {
        clocks.work(ofMillis(100));
        onThread("unseen", () -> clocks.work(ofMillis(40)));

        assertThat(ledger.snapshot(List.of()).threads())
                .extracting(
                        CpuSnapshot.ThreadPool::name, CpuSnapshot.ThreadPool::kind, CpuSnapshot.ThreadPool::cpuSeconds)
                .containsExactly(tuple("main", ThreadKind.APP, 0.1), tuple("JVM", ThreadKind.JVM, 0.04));
    }

    @Test
    void namesPastTheCapShareOneRow() throws InterruptedException {
        for (int i = 0; i < 3 * ThreadPools.MAX_POOLS; i++) {
            onThread("tenant" + i + "x", () -> {
                clocks.work(ofMillis(1));
                ledger.open("named").close();
            });
        }

        assertThat(rows()).hasSizeLessThanOrEqualTo(ThreadPools.MAX_POOLS + 1).containsKey("other");
        assertThat(ledger.snapshot(List.of()).unexplainedSeconds()).isCloseTo(0, within(1e-9));
    }

    @Test
    void hiddenThreadsAreKnownByTheNamesThatLinuxKeepsAndOutlastAFailedRead(@TempDir Path root) throws IOException {
        List<String> names =
                List.of("GC Thread#3", "ZWorkerYoung#0", "C2 CompilerThre", "VM Thread", "odd) name (1", "java");
        for (int id = 0; id < names.size(); id++) {
            Files.writeString(
                    Files.createDirectories(root.resolve("proc/self/task/" + id))
                            .resolve("stat"),
                    id + " (" + names.get(id) + ") S 1 1 1 0 -1 64 9 0 0 0 150 50 0 0 20 0 31 0\n");
        }

        var hidden = new HiddenThreads(root.resolve("proc/self/task"));
        hidden.read();
        Files.delete(root.resolve("proc/self/task/0/stat"));
        hidden.read();
        Files.move(root.resolve("proc"), root.resolve("gone"));

        assertThat(hidden.read())
                .allMatch(thread -> thread.cpuNanos() == 2_000_000_000L)
                .extracting(HiddenThreads.ThreadCpu::kind)
                .containsExactlyInAnyOrder(ThreadKind.GC, ThreadKind.GC, ThreadKind.JIT, ThreadKind.JVM);
    }

    @Test
    void nearlyAllOfARealProcessHasANameAndMainCountsOnceThoughItComesBackUnderAnother() throws Exception {
        assertThat(OwnJvm.run(RealProcess.class, List.of())).contains("checked");
    }

    static final class RealProcess {
        public static void main(String[] args) {
            RpcResources resources = RpcResources.builder().build();
            Thread main = Thread.currentThread();
            Work.spin(ofSeconds(1));
            resources.snapshot();
            new Thread(() -> check(resources, main), "checker-1").start();
        }

        private static void check(RpcResources resources, Thread main) {
            eventually(() -> !main.isAlive());
            System.gc();
            Work.spin(ofSeconds(1));
            CpuSnapshot cpu = resources.snapshot().cpu();

            assertThat(cpu.unexplainedSeconds()).as("%s", cpu).isLessThan(0.15 * cpu.processSeconds());
            assertThat(cpu.threads())
                    .as("%s", cpu)
                    .anyMatch(pool -> pool.kind() != ThreadKind.APP)
                    .filteredOn(pool -> pool.name().equals("checker-N"))
                    .singleElement()
                    .matches(pool -> pool.cpuSeconds() > 0.95);
            System.out.println("checked");
        }
    }
}
