package io.github.rpcresources.util.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.testing.OwnJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers that part of {@link Clocks}, and how {@code HiddenThreads} finds the serial collector. */
class GcClockTest {
    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"})
    void aPauseIsSeenAtOnceAndItsCpuIsTheCollectors(String collector) throws IOException, InterruptedException {
        assertThat(OwnJvm.run(Collects.class, List.of(), collector)).contains("seen");
    }

    static final class Collects {
        private Collects() {}

        public static void main(String[] arguments) {
            List<int[]> live =
                    Stream.generate(() -> new int[1]).limit(1_000_000).toList();
            var clock = new GcClock();
            while (clock.pausedNanos() < 300_000_000) {
                long before = clock.pausedNanos();
                System.gc();
                assertThat(clock.pausedNanos()).isGreaterThan(before);
            }
            if (Files.isDirectory(Path.of("/proc/self/task"))) {
                try (RpcResources resources = RpcResources.builder().build()) {
                    Map<ThreadKind, Double> seconds = resources.snapshot().cpu().threads().stream()
                            .collect(Collectors.toMap(
                                    CpuSnapshot.ThreadPool::kind, CpuSnapshot.ThreadPool::cpuSeconds, Double::sum));
                    assertThat(seconds.get(ThreadKind.GC)).isGreaterThan(seconds.getOrDefault(ThreadKind.JVM, 0.0));
                }
            }
            System.out.println("seen with " + live.size());
        }
    }
}
