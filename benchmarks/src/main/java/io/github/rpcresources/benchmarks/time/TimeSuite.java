package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.Suite;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Plants causes of slowness in a Spring app, and sees whether they are named. It needs Linux, {@code taskset} and
 * Debian's {@code postgresql}, which it starts on loopback. Virtual threads need JDK 21.
 *
 * <p>The app has the starter's defaults, HikariCP and a gRPC downstream. Each {@link Plant} has a method of its own, with
 * calls at random moments and deadlines of 2 s. The method is well for 8 s, and its shares are read 15 s after the cause
 * is planted. {@link BlockedCalls} measures what watching many calls costs, and {@link QuietTraffic} looks for false
 * alarms. Each figure is from one run.
 */
public final class TimeSuite implements Suite {
    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("A call's stopwatch")) {
            Figures.header("A call's stopwatch", "ns", "Bytes");
            for (int threads = 1; threads <= 2; threads++) {
                Jmh.Cost cost = Jmh.measure(StopwatchBenchmark.class, "call", threads);
                Figures.row(threads + " threads", cost.nanos(), cost.bytes());
            }
        }
        try (var backends = new Backends()) {
            Figures.header("Planted cause", "Leads the split from", "Advice from", "Share at 15 s (truth)", "Finding");
            for (Threads threads : Threads.available()) {
                List<Plant> plants = Stream.of(Plant.values())
                        .filter(plant -> wanted.test("Planted: " + plant.title + ", " + threads.title()))
                        .toList();
                if (!plants.isEmpty()) {
                    PlantedCauses.run(backends, threads, plants);
                }
            }
            Figures.header(
                    "10,000 blocked calls",
                    "Sampler, % of a core",
                    "Process",
                    "Switched off",
                    "Longest pause, ms",
                    "Longest for a stack since the start");
            for (Threads threads : Threads.available()) {
                if (wanted.test("Blocked calls, " + threads.title())) {
                    BlockedCalls.run(backends, threads);
                }
            }
            Figures.header("Healthy traffic", "Readings with a finding", "Verdicts", "First finding");
            for (Threads threads : Threads.available()) {
                if (wanted.test("Healthy traffic, " + threads.title())) {
                    QuietTraffic.run(backends, threads);
                }
            }
        }
    }
}
