package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How close the ledger's shares are to the truth, and what it holds and uses itself.
 *
 * <p>The filter is matched against the names of its parts:
 *
 * <ul>
 *   <li>{@code spring}: a {@link MixedApp} does every {@link Kind} of work at once. The cost of a profile is the median
 *       of five alternating rounds of 11 s.
 *   <li>{@code hop}: what following a call adds to one Reactor hop.
 *   <li>{@code platform} and {@code virtual}: five methods with {@link KnownCosts}, on bare grpc-java.
 *   <li>{@code idle}, {@code footprint} and {@code churn}: the {@link Footprint} of the sampler and the ledger.
 *   <li>{@code history}: the {@link HistoryFootprint}.
 * </ul>
 */
public final class LedgerSuite implements Suite {
    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("spring")) {
            MixedLoad.measure();
        }
        if (wanted.test("hop")) {
            MixedLoad.measureHops();
        }
        if (wanted.test("platform")) {
            shares("platform", 10);
        }
        if (wanted.test("virtual")) {
            if (Runtime.version().feature() >= 21) {
                shares("virtual", 30);
            } else {
                System.out.println("\nThe shares on virtual threads need JDK 21 or later: set JAVA_HOME.");
            }
        }
        if (wanted.test("idle") || wanted.test("footprint") || wanted.test("churn")) {
            Figures.header("Footprint", "Ours");
        }
        if (wanted.test("idle")) {
            Figures.row("Sampler when idle, with 500 threads, % of a core", footprint("idle")[0] * 100);
        }
        if (wanted.test("footprint")) {
            double[] busy = footprint("busy");
            Figures.row("Sampler with 200 busy threads, % of a core", busy[0] * 100);
            Figures.row("Heap with 500 busy methods and 200 threads, MB", busy[1] / (1 << 20));
        }
        if (wanted.test("churn")) {
            Figures.row("Heap growth after a million short-lived threads, KB", footprint("churn")[0] / 1024);
        }
        if (wanted.test("history")) {
            Figures.header("A full history of 500 busy methods", "Heap, KB");
            Figures.row("One pool", HistoryFootprint.bytes(1) / 1024);
            Figures.row("As many pools as there can be", HistoryFootprint.bytes(257) / 1024);
        }
    }

    private static double[] footprint(String question) throws IOException {
        try (Child child = new Child(Footprint.class)) {
            return numbers(child.ask(question));
        }
    }

    private static double[] numbers(String line) {
        return Stream.of(line.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
    }

    private static void shares(String threads, int seconds) throws IOException {
        Report used;
        try (Child server = new Child(KnownCosts.class, threads)) {
            ManagedChannel channel = Local.channel(Integer.parseInt(server.ask("port")))
                    .directExecutor()
                    .build();
            Calls.warmUp(server, channel, () -> KnownCosts.WARM_UP);
            for (int round = 0; round < 8; round++) {
                double compiling = server.compilingSeconds();
                KnownCosts.load(channel, 5);
                if (round > 1 && server.compilingSeconds() - compiling < 0.25) {
                    break;
                }
            }
            Report before = Report.parse(server.ask("report"));
            KnownCosts.load(channel, seconds);
            used = Report.parse(server.ask("report")).since(before);
            channel.shutdownNow();
        }
        used.printShares("On " + threads + " threads", KnownCosts.names());
        Figures.row("CPU with no name, % of the process", "", used.unexplainedPercent(), "");
    }
}
