package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.streams.Pair;
import io.github.rpcresources.benchmarks.streams.Setup;
import io.github.rpcresources.benchmarks.streams.Setup.Starter;
import io.github.rpcresources.benchmarks.streams.Work;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What the default settings add to a call, beside Micrometer's observation interceptor.
 *
 * <p>The first table is the {@link CallPath} with a contender, less the same path with no interceptor. It uses JMH,
 * except for the row with gaps. The second table is the CPU of a whole server process, on bare grpc-java with shaded
 * Netty.
 */
public final class OverheadSuite implements Suite {
    private static final List<String> CONTENDERS = List.of("none", "ours", "micrometer");

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Figures.header("Added per", "Micrometer, ns", "Micrometer, B", "Ours, ns", "Ours, B");
        for (String benchmark : List.of("unaryCall", "received", "sentInACallback", "sentFromTheAppsThread")) {
            if (wanted.test(benchmark)) {
                Jmh.Cost none = cost(benchmark, "none");
                Jmh.Cost rival = cost(benchmark, "micrometer").minus(none);
                Jmh.Cost ours = cost(benchmark, "ours").minus(none);
                Figures.row(
                        benchmark, rival.nanos(), Math.round(rival.bytes()), ours.nanos(), Math.round(ours.bytes()));
            }
        }
        if (wanted.test("gaps")) {
            List<Double> nanos = withGaps();
            Figures.row(
                    "unaryCall, after gaps of 1 ms", nanos.get(2) - nanos.get(0), "", nanos.get(1) - nanos.get(0), "");
        }
        if (wanted.test("Netty")) {
            Figures.header("Empty unary calls over Netty", "Stock, us of server CPU", "With the starter", "Added, %");
            overNetty(1);
            overNetty(16);
        }
    }

    private static Jmh.Cost cost(String benchmark, String contender) throws Exception {
        return Jmh.measure(CallBenchmark.class, benchmark, 1, "contender", contender);
    }

    /** Returns each contender's CPU per call, the cost of sleeping included. */
    private static List<Double> withGaps() throws Exception {
        Map<String, Callable<Double>> runs = new LinkedHashMap<>();
        for (String contender : CONTENDERS) {
            CallPath path = CallPath.unary(contender);
            IntStream.range(0, 500_000).forEach(i -> path.call());
            runs.put(contender, () -> {
                long start = Cpu.threadNanos();
                for (int i = 0; i < 200; i++) {
                    LockSupport.parkNanos(1_000_000);
                    path.call();
                }
                return (Cpu.threadNanos() - start) / 200.0;
            });
        }
        return List.copyOf(Figures.interleavedMedians(15, runs).values());
    }

    private static void overNetty(int callers) throws Exception {
        try (Pair stock = new Pair(Setup.bare(Starter.OFF), Setup.bare(Starter.OFF));
                Pair ours = new Pair(Setup.bare(Starter.MEASURING), Setup.bare(Starter.OFF))) {
            Map<String, Callable<Double>> runs = new LinkedHashMap<>();
            for (Pair pair : List.of(stock, ours)) {
                serverMicrosPerCall(pair, 16, 160_000);
                runs.put(
                        pair == ours ? "ours" : "stock",
                        () -> serverMicrosPerCall(pair, callers, callers == 1 ? 4_000 : 24_000));
            }
            Figures.interleavedMedians(3, runs);
            List<Double> micros =
                    List.copyOf(Figures.interleavedMedians(15, runs).values());
            Figures.row(
                    callers + " at a time", micros.get(0), micros.get(1), (micros.get(1) / micros.get(0) - 1) * 100);
        }
    }

    private static double serverMicrosPerCall(Pair pair, int callers, int calls) throws Exception {
        double before = pair.serverCpuNanos();
        pair.seconds(Work.UNARY, Order.newBuilder().setItems(calls / callers).build(), callers);
        return (pair.serverCpuNanos() - before) / calls / 1000;
    }
}
