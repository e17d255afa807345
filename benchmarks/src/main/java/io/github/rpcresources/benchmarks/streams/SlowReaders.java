package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.io.Closer;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.proto.ExportsGrpc;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.streams.ExportApp.Peaks;
import io.github.rpcresources.benchmarks.streams.ExportApp.Threads;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Fifty streams of 1 GB each from plain loops, of which half stall and half are read slowly, and unary calls beside them.
 *
 * <p>Each stream has its own connection, and messages of 16 KB. Ours is watched until its slow readers are done, which
 * takes about a minute, and stock for 10 to 20 s. Each row is one run.
 */
final class SlowReaders {
    private static final int STREAMS = 50;
    private static final Order GIGABYTE =
            Order.newBuilder().setItems(1 << 16).setItemBytes(16 << 10).build();
    private static final int LEAST_SECONDS = 10;
    private static final int MOST_SECONDS = 240;

    private static final List<Row> ROWS = List.of(
            new Row("Slow readers", Threads.DEFAULT, false, false),
            new Row("Slow readers, with batching", Threads.DEFAULT, true, false),
            new Row("Slow readers, virtual threads", Threads.VIRTUAL, false, false),
            new Row("Slow readers, 8 threads", Threads.POOL_OF_EIGHT, false, false),
            new Row("Slow readers of uploads", Threads.DEFAULT, false, true));

    private record Row(String title, Threads threads, boolean batching, boolean uploads) {}

    private final List<SlowReader> slow = new CopyOnWriteArrayList<>();
    private final AtomicInteger opened = new AtomicInteger();

    private SlowReaders() {}

    static void run(Predicate<String> wanted) throws Exception {
        List<Row> rows = ROWS.stream()
                .filter(row -> wanted.test(row.title)
                        && (row.threads != Threads.VIRTUAL || Runtime.version().feature() >= 21))
                .toList();
        if (!rows.isEmpty()) {
            Figures.header(
                    "Work",
                    "App",
                    "Most unsent, MB",
                    "Most direct memory, MB",
                    "The 25 slow readers",
                    "Unary calls that succeeded",
                    "Seconds");
        }
        for (Row row : rows) {
            new SlowReaders().measure(row, true);
            if (!row.batching) {
                new SlowReaders().measure(row, false);
            }
        }
    }

    private void measure(Row row, boolean ours) throws Exception {
        try (Child app = ExportApp.launch(ours, row.batching, row.threads);
                Closer closer = Closer.create()) {
            int port = Integer.parseInt(app.ask("port"));
            var probe = new UnaryProbe(port);
            long start = System.nanoTime();
            if (row.uploads) {
                Server server =
                        Local.server().addService(new Importer()).build().start();
                closer.register(server::shutdownNow);
                app.ask("upload", server.getPort(), STREAMS, GIGABYTE.getItems(), GIGABYTE.getItemBytes());
            } else {
                for (int i = 0; i < STREAMS; i++) {
                    ManagedChannel channel = Local.channel(port).build();
                    closer.register(channel::shutdownNow);
                    download(channel);
                }
            }
            SECONDS.sleep(LEAST_SECONDS);
            awaitTheSlow(ours ? MOST_SECONDS : LEAST_SECONDS);
            double seconds = (System.nanoTime() - start) / 1e9;
            String unary = probe.stop();
            Peaks peaks = Peaks.of(app);
            Figures.row(
                    row.title,
                    ours ? "Ours" : "Stock",
                    peaks.unsentMegabytes(),
                    peaks.directMegabytes(),
                    outcomes(),
                    unary,
                    seconds);
        }
    }

    private void startEveryOther(SlowReader reader) {
        if (opened.getAndIncrement() % 2 == 1) {
            slow.add(reader);
            reader.start();
        }
    }

    private void download(Channel channel) {
        ClientCall<Order, Item> call = channel.newCall(ExportsGrpc.getExportMethod(), CallOptions.DEFAULT);
        var reader = new SlowReader(GIGABYTE.getItems(), call::request);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(Item item) {
                        reader.onNext(item);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        if (status.isOk()) {
                            reader.onCompleted();
                        } else {
                            reader.onError(status.asException());
                        }
                    }
                },
                new Metadata());
        call.sendMessage(GIGABYTE);
        call.halfClose();
        startEveryOther(reader);
    }

    private final class Importer extends ExportsGrpc.ExportsImplBase {
        @Override
        public StreamObserver<Item> import_(StreamObserver<Receipt> receipt) {
            var call = (ServerCallStreamObserver<Receipt>) receipt;
            call.disableAutoRequest();
            var reader = new SlowReader(GIGABYTE.getItems(), call::request);
            startEveryOther(reader);
            return reader;
        }
    }

    private void awaitTheSlow(int seconds) {
        CompletableFuture.allOf(slow.stream().map(reader -> reader.outcome).toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> true)
                .completeOnTimeout(false, seconds, SECONDS)
                .join();
    }

    private String outcomes() {
        return slow.stream()
                .collect(Collectors.groupingBy(
                        reader -> reader.outcome.getNow("unfinished"), TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(outcome -> outcome.getValue() + " " + outcome.getKey())
                .collect(Collectors.joining(", "));
    }
}
