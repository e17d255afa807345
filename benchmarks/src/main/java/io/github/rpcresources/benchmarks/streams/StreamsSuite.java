package io.github.rpcresources.benchmarks.streams;

import static io.github.rpcresources.benchmarks.streams.Setup.DIRECT;
import static io.github.rpcresources.benchmarks.streams.Setup.OURS;
import static io.github.rpcresources.benchmarks.streams.Setup.STOCK;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.proto.Order;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Messages a second with batching, beside stock grpc-java, its best tuning, and a schema batched by hand. */
public final class StreamsSuite implements Suite {
    private static final int ROUNDS = 7;
    private static final double MAX_WARM_UP_SECONDS = 25;
    private static final double ROUND_SECONDS = 0.5;
    private static final int KB = 1024;

    private static final Contender US = new Contender("ours", OURS, OURS, 0);
    private static final Contender DEFAULTS = new Contender("stock", STOCK, STOCK, 0);
    private static final Contender DIRECT_CLIENT = new Contender("stock, direct reader", STOCK, DIRECT, 0);
    private static final Contender DIRECT_SERVER = new Contender("stock, direct reader", DIRECT, STOCK, 0);
    private static final Contender SMALL_PAGES = new Contender("repeated, 16 KB pages", STOCK, STOCK, 16 * KB);
    private static final Contender LARGE_PAGES = new Contender("repeated, 64 KB pages", STOCK, STOCK, 64 * KB);

    private static final List<Row> ROWS = List.of(
            new Row(
                    "32 B to curl",
                    "down",
                    32,
                    1,
                    List.of(new Contender("ours", OURS, null, 0), new Contender("stock", STOCK, null, 0))),
            new Row("32 B down", "down", 32, 1, List.of(US, DEFAULTS, DIRECT_CLIENT, SMALL_PAGES, LARGE_PAGES)),
            new Row("32 B up", "up", 32, 1, List.of(US, DEFAULTS, DIRECT_SERVER, SMALL_PAGES, LARGE_PAGES)),
            new Row("32 B to a blocking stub", "blocking", 32, 1, List.of(US, DEFAULTS)),
            new Row("32 B on 100 streams", "down", 32, 100, List.of(US, DIRECT_CLIENT)),
            new Row("1 KB down", "down", KB, 1, List.of(US, SMALL_PAGES, LARGE_PAGES)),
            new Row("1 KB up", "up", KB, 1, List.of(US, SMALL_PAGES, LARGE_PAGES)),
            new Row("1 MB down", "down", KB * KB, 1, List.of(US, DEFAULTS)),
            new Row("1 MB up", "up", KB * KB, 1, List.of(US, DEFAULTS)),
            new Row("Ping-pong", "ping", 32, 1, List.of(US, DEFAULTS)));

    private record Contender(
            String name, Setup server, @Nullable Setup client, int pageBytes) {}

    private record Row(String title, String work, int itemBytes, int streams, List<Contender> contenders) {}

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Figures.header("Work", "Rival", "Rival, messages/s", "Ours, messages/s", "Ours / rival");
        for (Row row : ROWS) {
            if (wanted.test(row.title)) {
                Map<String, Double> rates = measure(row);
                double ours = requireNonNull(rates.remove("ours"));
                rates.forEach((rival, rate) -> Figures.row(row.title, rival, rate, ours, Figures.times(ours / rate)));
            }
        }
    }

    /** Every contender gets fresh processes, so that none runs on code compiled for another. */
    private static Map<String, Double> measure(Row row) throws Exception {
        List<Pair> pairs = new ArrayList<>();
        try {
            Map<String, Callable<Double>> runs = new LinkedHashMap<>();
            for (Contender contender : row.contenders) {
                Pair pair = new Pair(contender.server, contender.client);
                pairs.add(pair);
                Order order = warmUp(pair, row, contender);
                runs.put(
                        contender.name,
                        () -> order.getItems() * row.streams / pair.seconds(row.work, order, row.streams));
            }
            return Figures.interleavedMedians(ROUNDS, runs);
        } finally {
            for (Pair pair : pairs) {
                pair.close();
            }
        }
    }

    /** Runs until the compilers have been nearly idle for three rounds, and returns an order that takes one round. */
    private static Order warmUp(Pair pair, Row row, Contender contender) throws Exception {
        Order order = Order.newBuilder()
                .setItems(20)
                .setItemBytes(row.itemBytes)
                .setPageBytes(contender.pageBytes)
                .build();
        pair.seconds(row.work, order, row.streams);
        int quietRounds = 0;
        for (double spent = 0; quietRounds < 3 && spent < MAX_WARM_UP_SECONDS; ) {
            double compiling = pair.compilingSeconds();
            double seconds = pair.seconds(row.work, order, row.streams);
            spent += seconds;
            boolean quiet = seconds > ROUND_SECONDS / 2 && pair.compilingSeconds() - compiling < seconds / 5;
            quietRounds = quiet ? quietRounds + 1 : 0;
            order = order.toBuilder()
                    .setItems(1 + (long) (order.getItems() * Math.min(4, ROUND_SECONDS / seconds)))
                    .build();
        }
        return order;
    }
}
