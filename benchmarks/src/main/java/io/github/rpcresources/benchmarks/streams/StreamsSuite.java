package io.github.rpcresources.benchmarks.streams;

import static io.github.rpcresources.benchmarks.streams.Setup.Starter.ABSENT;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.BATCHING;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.HOLDING;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.HOLDING_AND_BATCHING;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.MEASURING;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.OFF;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.PACED;
import static io.github.rpcresources.benchmarks.streams.Setup.Starter.PACED_AND_BATCHING;
import static io.github.rpcresources.benchmarks.streams.Setup.Threads.DIRECT;
import static io.github.rpcresources.benchmarks.streams.Setup.bare;
import static io.github.rpcresources.benchmarks.streams.Setup.spring;
import static io.github.rpcresources.benchmarks.streams.Work.DOWN;
import static io.github.rpcresources.benchmarks.streams.Work.DOWN_FROM_A_PLAIN_LOOP;
import static io.github.rpcresources.benchmarks.streams.Work.DOWN_TO_A_BLOCKING_STUB;
import static io.github.rpcresources.benchmarks.streams.Work.PING_PONG;
import static io.github.rpcresources.benchmarks.streams.Work.UP;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.Suite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Messages a second in Spring Boot apps, beside the same apps with the starter off, their best tuning, and apps that
 * never had it. Bare grpc-java is set beside a schema batched by hand.
 *
 * <p>Server and client are separate processes on loopback. A Spring app has Boot's gRPC starters with their unshaded
 * Netty, Actuator, a Prometheus registry and the default observations. {@link Setup.Starter} lists what ours adds.
 * Paced servers have slots to spare. A bare end of ours has {@code batchingExecutor()}, and its rivals have the default
 * executor. The apps of the "Plain loop" rows have 512 MB of direct memory, so that a loop with no backpressure can
 * finish.
 *
 * <p>A rate is the median of eleven rounds of 0.3 s, which the contenders take in turns once they are warm. A row fails
 * unless a Java reader gets every message in order, curl gets every byte, the apps' {@code grpc.*.sent} and {@code
 * grpc.*.received} meters count every message, and ours batches and reads ahead most of the small ones.
 *
 * <p>{@link BesideUploads}, {@link SlowReaders} and {@link Broadcast} have methods of their own.
 */
public final class StreamsSuite implements Suite {
    private static final int ROUNDS = 11;
    private static final int KB = 1024;

    private static final Contender OURS = Contender.alike("ours", spring(BATCHING));
    private static final Contender STOCK = Contender.alike("stock", spring(OFF));
    private static final String TUNED = "stock, direct reader";
    private static final String UNPACED = "ours with no limit";
    private static final String UNHELD = "ours with no backpressure";
    private static final String PLAIN = "no starter or Actuator";

    private static final List<Heat> HEATS = List.of(
            new Heat(
                    List.of(Contender.toCurl("ours", spring(BATCHING)), Contender.toCurl("stock", spring(OFF))),
                    List.of(new Row("32 B to curl", DOWN, 32))),
            new Heat(
                    List.of(OURS, STOCK, new Contender(TUNED, spring(OFF), spring(OFF, DIRECT), 0)),
                    List.of(
                            new Row("32 B down", DOWN, 32),
                            new Row("32 B on 100 streams", DOWN, 32, 100),
                            new Row("1 KB down", DOWN, KB))),
            new Heat(
                    List.of(OURS, STOCK, new Contender(TUNED, spring(OFF, DIRECT), spring(OFF), 0)),
                    List.of(new Row("32 B up", UP, 32), new Row("1 KB up", UP, KB))),
            new Heat(
                    List.of(OURS, STOCK),
                    List.of(
                            new Row("Ping-pong", PING_PONG, 32),
                            new Row("32 B to a blocking stub", DOWN_TO_A_BLOCKING_STUB, 32),
                            new Row("1 MB down", DOWN, KB * KB),
                            new Row("1 MB up", UP, KB * KB))),
            new Heat(
                    List.of(Contender.toCurl("ours", spring(MEASURING)), Contender.toCurl(PLAIN, spring(ABSENT))),
                    List.of(new Row("Only measuring, 32 B to curl", DOWN, 32))),
            new Heat(
                    List.of(Contender.alike("ours", spring(MEASURING)), Contender.alike(PLAIN, spring(ABSENT))),
                    List.of(
                            new Row("Only measuring, 32 B down", DOWN, 32),
                            new Row("Only measuring, 32 B up", UP, 32))),
            new Heat(
                    List.of(
                            Contender.alike("ours", spring(PACED_AND_BATCHING)),
                            Contender.alike(UNPACED, spring(BATCHING))),
                    List.of(new Row("Paced, 32 B up", UP, 32), new Row("Paced, 32 B down", DOWN, 32))),
            new Heat(
                    List.of(Contender.alike("ours", spring(PACED)), Contender.alike(UNPACED, spring(MEASURING))),
                    List.of(new Row("Paced with no batching, 32 B up", UP, 32))),
            new Heat(
                    List.of(
                            new Contender("ours", spring(HOLDING), spring(BATCHING), 0),
                            new Contender(UNHELD, spring(MEASURING), spring(BATCHING), 0)),
                    List.of(
                            new Row("Plain loop, 32 B", DOWN_FROM_A_PLAIN_LOOP, 32),
                            new Row("Plain loop, 1 KB", DOWN_FROM_A_PLAIN_LOOP, KB),
                            new Row("Plain loop, 64 KB", DOWN_FROM_A_PLAIN_LOOP, 64 * KB))),
            new Heat(
                    List.of(
                            new Contender("ours", spring(HOLDING_AND_BATCHING), spring(BATCHING), 0),
                            Contender.alike(UNHELD, spring(BATCHING))),
                    List.of(
                            new Row("Plain loop with batching, 32 B", DOWN_FROM_A_PLAIN_LOOP, 32),
                            new Row("Plain loop with batching, 1 KB", DOWN_FROM_A_PLAIN_LOOP, KB))),
            new Heat(
                    List.of(Contender.toCurl("ours", bare(BATCHING)), Contender.toCurl("stock", bare(OFF))),
                    List.of(new Row("Bare, 32 B to curl", DOWN, 32))),
            new Heat(
                    List.of(Contender.alike("ours", bare(BATCHING)), Contender.paged(16), Contender.paged(64)),
                    List.of(
                            new Row("Bare, 32 B down", DOWN, 32),
                            new Row("Bare, 32 B up", UP, 32),
                            new Row("Bare, 1 KB down", DOWN, KB),
                            new Row("Bare, 1 KB up", UP, KB))));

    /**
     * Rows that share processes. Each contender has its own, and runs the same rows in the same order, so none runs on
     * code compiled for another or has a simpler past. Ours is the first.
     */
    private record Heat(List<Contender> contenders, List<Row> rows) {}

    private record Contender(
            String name, Setup server, @Nullable Setup client, int pageBytes) {
        static Contender alike(String name, Setup bothEnds) {
            return new Contender(name, bothEnds, bothEnds, 0);
        }

        static Contender toCurl(String name, Setup server) {
            return new Contender(name, server, null, 0);
        }

        static Contender paged(int kilobytes) {
            return new Contender("repeated, " + kilobytes + " KB pages", bare(OFF), bare(OFF), kilobytes * KB);
        }
    }

    private record Row(String title, Work work, int itemBytes, int streams) {
        Row(String title, Work work, int itemBytes) {
            this(title, work, itemBytes, 1);
        }

        boolean canBeBatched() {
            return work != PING_PONG && itemBytes <= KB;
        }
    }

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Figures.header("Work", "Rival", "Rival, messages/s", "Ours, messages/s", "Ours / rival", "Messages a batch");
        for (Heat heat : HEATS) {
            List<Row> rows =
                    heat.rows.stream().filter(row -> wanted.test(row.title)).toList();
            if (!rows.isEmpty()) {
                run(heat.contenders, rows);
            }
        }
        if (wanted.test(BesideUploads.TITLE)) {
            BesideUploads.run();
        }
        SlowReaders.run(wanted);
        if (wanted.test(Broadcast.TITLE)) {
            Broadcast.run();
        }
        if (wanted.test(CountingBenchmark.TITLE)) {
            Figures.header(CountingBenchmark.TITLE, "ns a message", "B a message");
            Jmh.Cost cost = Jmh.measure(CountingBenchmark.class, "message", 1);
            Figures.row("With the defaults", cost.nanos(), Math.round(cost.bytes()));
        }
    }

    private static void run(List<Contender> contenders, List<Row> rows) throws Exception {
        try (Closer closer = Closer.create()) {
            List<Pair> pairs = new ArrayList<>();
            for (Contender contender : contenders) {
                pairs.add(closer.register(new Pair(contender.server, contender.client)));
            }
            for (Pair pair : pairs) {
                pair.connect();
            }
            for (Row row : rows) {
                measure(row, contenders, pairs);
            }
        }
    }

    private static void measure(Row row, List<Contender> contenders, List<Pair> pairs) throws Exception {
        List<Rounds> all = new ArrayList<>();
        Map<String, Callable<Double>> runs = new LinkedHashMap<>();
        for (int i = 0; i < contenders.size(); i++) {
            Rounds rounds = new Rounds(pairs.get(i), row.work, row.itemBytes, contenders.get(i).pageBytes, row.streams);
            all.add(rounds);
            runs.put(contenders.get(i).name, rounds::itemsPerSecond);
        }
        warmUp(all);
        for (Pair pair : pairs) {
            pair.audit();
        }
        long warmUpItems = all.get(0).items();

        Map<String, Double> rates = Figures.interleavedMedians(ROUNDS, runs);

        Object batchSize = row.canBeBatched() && contenders.get(0).server.batches()
                ? pairs.get(0).auditBatching(all.get(0).items() - warmUpItems)
                : "";
        for (Pair pair : pairs) {
            pair.audit();
        }
        double ours = requireNonNull(rates.remove(contenders.get(0).name));
        rates.forEach(
                (rival, rate) -> Figures.row(row.title, rival, rate, ours, Figures.times(ours / rate), batchSize));
    }

    /** Contenders take turns here too, so that one's compilers catch up while another runs. */
    private static void warmUp(List<Rounds> all) throws Exception {
        while (!all.stream().allMatch(Rounds::isWarm)) {
            for (Rounds rounds : all) {
                if (!rounds.isWarm()) {
                    rounds.warmUp();
                }
            }
        }
    }
}
