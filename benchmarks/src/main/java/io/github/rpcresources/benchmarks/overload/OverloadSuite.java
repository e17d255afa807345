package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.FloodedServer.CRITICAL;
import static io.github.rpcresources.benchmarks.overload.FloodedServer.LOW;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.OpenLoop;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.grpc.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The adaptive limit under a flood, beside a stock server and Netflix's limiter. */
public final class OverloadSuite implements Suite {
    private static final int ROUNDS = 5;
    private static final double FLOOD_SECONDS = 4;
    private static final double NORMAL_LOAD = 0.6;

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("acquire")) {
            Figures.header("Uncontended", "Netflix, ns", "Ours, ns");
            Figures.row(
                    "Acquire and release",
                    Jmh.measure(AcquireBenchmark.class, "netflix", 1).nanos(),
                    Jmh.measure(AcquireBenchmark.class, "ours", 1).nanos());
        }
        List<String> works = Stream.of("cpu", "resource")
                .filter(work -> wanted.test(work) || (work.equals("cpu") && wanted.test("footprint")))
                .toList();
        if (works.isEmpty()) {
            return;
        }
        try (Target netflix = new Target("netflix");
                Target ours = new Target("ours")) {
            for (String work : works) {
                double capacity = compare(work, List.of(netflix, ours));
                if (work.equals("cpu") && wanted.test("footprint")) {
                    footprint(ours, capacity);
                }
            }
        }
    }

    /** Returns the capacity. */
    private static double compare(String work, List<Target> limited) throws IOException {
        double capacity;
        // A stock server takes long to get over a flood, so it is flooded once, and then ended.
        try (Target stock = new Target("stock")) {
            capacity = stock.bestGoodput(work);
            Figures.header(
                    "Handlers: " + work + ", capacity " + Figures.format(capacity) + "/s",
                    "Offered/s",
                    "Critical OK, %",
                    "Their p99, ms",
                    "Goodput/s",
                    "Of capacity, %");
            print("stock at 3x", List.of(flood(stock, 3 * capacity)), capacity);
        }
        for (Target target : limited) {
            target.serve(work);
            target.run(Target.mix(NORMAL_LOAD * capacity, 3));
        }
        for (int times : new int[] {3, 6}) {
            Map<String, List<Flood>> floods = new LinkedHashMap<>();
            for (int round = 0; round < ROUNDS; round++) {
                limited.forEach(target -> floods.computeIfAbsent(target.name, name -> new ArrayList<>())
                        .add(flood(target, times * capacity)));
            }
            floods.forEach((name, results) -> print(name + " at " + times + "x", results, capacity));
        }
        Figures.header("Handlers: " + work, "Back to normal after a flood, s", "Refused at 60% of capacity, %");
        limited.forEach(target -> afterAFlood(target, capacity));
        return capacity;
    }

    private record Flood(double offered, List<OpenLoop.Call> critical, double goodput) {}

    /** Each flood starts from rest, and its onset counts. */
    private static Flood flood(Target target, double perSecond) {
        OpenLoop load = Target.mix(perSecond, FLOOD_SECONDS);
        List<OpenLoop.Call> calls = target.run(load);
        return new Flood(
                load.offeredPerSecond(),
                calls.stream().filter(call -> call.method == CRITICAL).toList(),
                calls.stream().filter(OpenLoop.Call::succeeded).count() / FLOOD_SECONDS);
    }

    /** Critical calls are pooled over the rounds, and the rates are medians. */
    private static void print(String title, List<Flood> floods, double capacity) {
        List<OpenLoop.Call> critical =
                floods.stream().flatMap(flood -> flood.critical.stream()).toList();
        long succeeded = critical.stream().filter(OpenLoop.Call::succeeded).count();
        double goodput = Figures.median(floods.stream().map(Flood::goodput).toList());
        Figures.row(
                title,
                Figures.median(floods.stream().map(Flood::offered).toList()),
                String.format(Locale.ROOT, "%.2f", 100.0 * succeeded / critical.size()),
                OpenLoop.percentileMillis(critical.stream().filter(OpenLoop.Call::succeeded), 99),
                goodput,
                100 * goodput / capacity);
    }

    /** Normal means a quarter of a second in which no call fails, and the median is within twice its later value. */
    private static void afterAFlood(Target target, double capacity) {
        double floodEnd = 3;
        List<OpenLoop.Call> calls = target.run(
                Target.mix(NORMAL_LOAD * capacity, floodEnd + 12).add(LOW, (3 - NORMAL_LOAD) * capacity, 0, floodEnd));
        List<OpenLoop.Call> calm = between(calls, floodEnd + 2, floodEnd + 12);
        double normalMillis = OpenLoop.percentileMillis(calm.stream().filter(OpenLoop.Call::succeeded), 50);
        Object recovery = DoubleStream.iterate(0, after -> after < 12, after -> after + 0.25)
                .filter(after -> {
                    List<OpenLoop.Call> slice = between(calls, floodEnd + after, floodEnd + after + 0.25);
                    return slice.stream().allMatch(OpenLoop.Call::succeeded)
                            && OpenLoop.percentileMillis(slice.stream(), 50) <= 2 * normalMillis;
                })
                .<Object>mapToObj(after -> after + 0.25)
                .findFirst()
                .orElse("over 12");
        Figures.row(
                target.name,
                recovery,
                100.0
                        * calm.stream()
                                .filter(call -> call.code == Status.Code.RESOURCE_EXHAUSTED)
                                .count()
                        / calm.size());
    }

    private static List<OpenLoop.Call> between(List<OpenLoop.Call> calls, double fromSeconds, double toSeconds) {
        return calls.stream()
                .filter(call -> call.dueNanos >= fromSeconds * 1e9 && call.dueNanos < toSeconds * 1e9)
                .toList();
    }

    private static void footprint(Target ours, double capacity) throws IOException {
        CompletableFuture<?> flood = CompletableFuture.runAsync(() -> ours.run(Target.mix(3 * capacity, 60)));
        Figures.header("Ours in a 60 s flood at 3x", "Live heap and threads");
        for (int seconds = 14; seconds < 60; seconds += 14) {
            Uninterruptibles.sleepUninterruptibly(14, TimeUnit.SECONDS);
            Figures.row("After " + seconds + " s", ours.footprint());
        }
        flood.join();
    }
}
