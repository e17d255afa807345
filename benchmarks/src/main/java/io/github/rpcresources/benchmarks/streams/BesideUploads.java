package io.github.rpcresources.benchmarks.streams;

import static io.github.rpcresources.benchmarks.streams.Setup.spring;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.streams.Caller.Probed;
import io.github.rpcresources.benchmarks.streams.Setup.Starter;
import io.github.rpcresources.benchmarks.streams.Setup.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The latency of unary calls while as many slow uploads as the server has threads compete for them.
 *
 * <p>The server has four threads, and an upload's handler sleeps 2 ms for each message. A unary call is due every 3 ms,
 * and its latency counts from then. A figure is the median of seven rounds of about a second.
 */
final class BesideUploads {
    static final String TITLE = "Unary calls beside four busy uploads";

    private static final int UPLOADS = 4;
    private static final int ROUNDS = 7;
    private static final Order UPLOAD = order(500);

    private BesideUploads() {}

    static void run() throws Exception {
        try (Pair ours = pair(Starter.BATCHING);
                Pair stock = pair(Starter.OFF)) {
            warmUp(ours, stock);
            List<Probed> ourRounds = new ArrayList<>();
            List<Probed> stockRounds = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                ourRounds.add(round(ours));
                stockRounds.add(round(stock));
            }
            ours.auditBatching(ROUNDS * UPLOADS * UPLOAD.getItems());
            stock.audit();

            Figures.header(TITLE, "Stock", "Ours", "Ours / stock");
            row("p99 of the calls, ms", stockRounds, ourRounds, Probed::p99Millis);
            row(
                    "The uploads, messages/s",
                    stockRounds,
                    ourRounds,
                    round -> UPLOADS * UPLOAD.getItems() / round.seconds());
        }
    }

    private static Pair pair(Starter starter) throws IOException {
        return new Pair(spring(starter, Threads.POOL_OF_FOUR), spring(starter));
    }

    /** A round has too few messages to get much compiled, so fast work goes first. Both have the same number of rounds. */
    private static void warmUp(Pair ours, Pair stock) throws IOException, InterruptedException {
        for (Pair pair : List.of(ours, stock)) {
            pair.seconds(Work.UNARY, order(1_500), UPLOADS);
            pair.seconds(Work.UP, order(10_000), UPLOADS);
        }
        var ourWarmth = new Warmth(ours);
        var stockWarmth = new Warmth(stock);
        while (!ourWarmth.isWarm() || !stockWarmth.isWarm()) {
            ourWarmth.addRound(round(ours).seconds());
            stockWarmth.addRound(round(stock).seconds());
        }
        ours.audit();
        stock.audit();
    }

    private static Probed round(Pair pair) throws IOException {
        return pair.probe(Work.UP_TO_A_SLOW_HANDLER, UPLOAD, UPLOADS);
    }

    private static Order order(int items) {
        return Order.newBuilder().setItems(items).setItemBytes(32).build();
    }

    private static void row(String title, List<Probed> stock, List<Probed> ours, Function<Probed, Double> figure) {
        double stockMedian = Figures.median(stock.stream().map(figure).toList());
        double ourMedian = Figures.median(ours.stream().map(figure).toList());
        Figures.row(title, stockMedian, ourMedian, Figures.times(ourMedian / stockMedian));
    }
}
