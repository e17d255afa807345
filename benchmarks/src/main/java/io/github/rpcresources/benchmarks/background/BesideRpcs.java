package io.github.rpcresources.benchmarks.background;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoublePredicate;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What eight spinning background tasks do to RPCs in the same process, and what RPCs do to them. */
final class BesideRpcs {
    private static final List<String> POOLS = List.of("none", "plain", "ours");
    private static final int ROUNDS = 5;
    private static final int CALLS_PER_ROUND = 500;

    /** The same rate beside every pool, or the pool that serves RPCs fastest would be given the most of them. */
    private static final long CALL_EVERY_NANOS = 5_000_000;

    void run() throws Exception {
        try (Child server = new Child(SharedServer.class)) {
            ManagedChannel channel = Local.channel(Integer.parseInt(server.ask("port")))
                    .directExecutor()
                    .build();
            Calls.warmUp(server, channel, () -> SharedServer.QUICK);
            tail(server, channel);
            reaction(server, channel);
            channel.shutdownNow();
        }
    }

    private static void tail(Child server, Channel channel) throws IOException {
        Map<String, List<double[]>> rounds = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (String pool : POOLS) {
                server.ask("start", pool);
                rounds.computeIfAbsent(pool, name -> new ArrayList<>()).add(round(server, channel));
            }
        }
        Figures.header("A 200 us RPC, 200 a second", "p50, ms", "p99, ms", "Background work, cores");
        rounds.forEach((pool, results) -> {
            IntFunction<Double> median = i ->
                    Figures.median(results.stream().map(result -> result[i]).toList());
            Figures.row("Background: " + pool, median.apply(0), median.apply(1), median.apply(2));
        });
    }

    private static double[] round(Child server, Channel channel) throws IOException {
        double before = server.askNumber("done");
        long start = System.nanoTime();
        double[] millis = IntStream.range(0, CALLS_PER_ROUND)
                .mapToDouble(i -> {
                    LockSupport.parkNanos(start + i * CALL_EVERY_NANOS - System.nanoTime());
                    long sent = System.nanoTime();
                    ClientCalls.blockingUnaryCall(
                            channel, SharedServer.QUICK, CallOptions.DEFAULT, Empty.getDefaultInstance());
                    return (System.nanoTime() - sent) / 1e6;
                })
                .sorted()
                .toArray();
        double cores = (server.askNumber("done") - before) / (System.nanoTime() - start);
        return new double[] {millis[CALLS_PER_ROUND / 2], millis[CALLS_PER_ROUND * 99 / 100], cores};
    }

    private static void reaction(Child server, Channel channel) throws Exception {
        server.ask("start", "ours");
        List<Double> backOffs = new ArrayList<>();
        List<Double> recoveries = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            double alone = coresOver(server, 1000);
            CompletableFuture<?> rpcs =
                    CompletableFuture.runAsync(() -> Calls.closedLoop(channel, () -> SharedServer.HEAVY, 4, 3));
            backOffs.add(secondsUntil(server, cores -> cores < alone / 10));
            rpcs.join();
            recoveries.add(secondsUntil(server, cores -> cores > alone * 0.9));
        }
        Figures.header("RPCs that want every core", "Seconds");
        Figures.row("Background work is down to a tenth after they start", Figures.median(backOffs));
        Figures.row("It is back to nine tenths after they end", Figures.median(recoveries));
    }

    private static double secondsUntil(Child server, DoublePredicate reached) throws Exception {
        long start = System.nanoTime();
        while (!reached.test(coresOver(server, 100))) {
            Figures.check(System.nanoTime() - start < 20e9, "Background work did not react");
        }
        return (System.nanoTime() - start) / 1e9;
    }

    private static double coresOver(Child server, int millis) throws Exception {
        double before = server.askNumber("done");
        long start = System.nanoTime();
        Thread.sleep(millis);
        return (server.askNumber("done") - before) / (System.nanoTime() - start);
    }
}
