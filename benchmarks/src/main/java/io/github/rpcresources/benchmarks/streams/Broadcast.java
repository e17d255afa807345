package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.io.Closer;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.proto.ExportsGrpc;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.Tick;
import io.github.rpcresources.benchmarks.streams.ExportApp.Peaks;
import io.github.rpcresources.benchmarks.streams.ExportApp.Threads;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** One thread sends 8 KB to 200 subscribers, 50 times a second. A delay counts from when the message was due. */
final class Broadcast {
    static final String TITLE = "A broadcast to 200";

    private static final int SUBSCRIBERS = 200;
    private static final int STALLING = 5;
    private static final int CONNECTIONS = 20;
    private static final int ITEM_BYTES = 8 << 10;
    private static final long EVERY_NANOS = MILLISECONDS.toNanos(20);

    /** Those that stall are offered 80 MB between them. */
    private static final int ITEMS = 2_000;

    private Broadcast() {}

    static void run() throws Exception {
        Figures.header(
                TITLE,
                "Most unsent, MB",
                "Most direct memory, MB",
                "Readers that got all",
                "Median delay, ms",
                "p99, ms");
        measure("Ours, 5 stall", true, STALLING);
        measure("Stock, 5 stall", false, STALLING);
        measure("Ours, none stalls", true, 0);
        measure("Stock, none stalls", false, 0);
    }

    private static void measure(String title, boolean ours, int stalling) throws Exception {
        try (Child app = ExportApp.launch(ours, false, Threads.DEFAULT);
                Closer closer = Closer.create()) {
            List<ManagedChannel> channels = new ArrayList<>();
            for (int i = 0; i < CONNECTIONS; i++) {
                channels.add(Local.channel(Integer.parseInt(app.ask("port")))
                        .directExecutor()
                        .build());
                closer.register(channels.get(i)::shutdownNow);
            }
            broadcast(app, channels, 0, 750, 32); // For the compilers.
            List<Subscriber> readers = broadcast(app, channels, stalling, ITEMS, ITEM_BYTES);

            long[] delays = readers.stream()
                    .flatMapToLong(Subscriber::delayNanos)
                    .sorted()
                    .toArray();
            Peaks peaks = Peaks.of(app);
            Figures.row(
                    title,
                    peaks.unsentMegabytes(),
                    peaks.directMegabytes(),
                    readers.stream().filter(Subscriber::hasAll).count() + " of " + readers.size(),
                    delays[delays.length / 2] / 1e6,
                    delays[delays.length / 100 * 99] / 1e6);
        }
    }

    /** Returns the subscribers that read, once their streams have ended or are ten seconds late. */
    private static List<Subscriber> broadcast(
            Child app, List<ManagedChannel> channels, int stalling, int items, int itemBytes) throws Exception {
        List<Subscriber> all = new ArrayList<>();
        for (int i = 0; i < SUBSCRIBERS; i++) {
            all.add(new Subscriber(items, i < stalling));
            ExportsGrpc.newStub(channels.get(i % CONNECTIONS)).subscribe(Receipt.getDefaultInstance(), all.get(i));
        }
        while (app.askNumber("subscribers") < SUBSCRIBERS) {
            MILLISECONDS.sleep(50);
        }
        app.ask("broadcast", items, itemBytes, EVERY_NANOS);
        List<Subscriber> readers = all.subList(stalling, SUBSCRIBERS);
        CompletableFuture.allOf(readers.stream().map(reader -> reader.total).toArray(CompletableFuture<?>[]::new))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, items * EVERY_NANOS + SECONDS.toNanos(10), NANOSECONDS)
                .join();
        return readers;
    }

    private static final class Subscriber extends Counted<Tick> implements ClientResponseObserver<Receipt, Tick> {
        private final long[] delayNanos;
        private final boolean stalls;

        Subscriber(int expectedItems, boolean stalls) {
            this.delayNanos = new long[expectedItems];
            this.stalls = stalls;
        }

        @Override
        public void beforeStart(ClientCallStreamObserver<Receipt> call) {
            if (stalls) {
                call.disableAutoRequestWithInitial(0);
            }
        }

        @Override
        public synchronized void onNext(Tick tick) {
            delayNanos[(int) items] = System.nanoTime() - tick.getDueNanos();
            Figures.check(tick.getItem().getNumber() == ++items, "An item came out of order");
        }

        synchronized LongStream delayNanos() {
            return Arrays.stream(delayNanos, 0, (int) items);
        }

        synchronized boolean hasAll() {
            return items == delayNanos.length && total.isDone() && !total.isCompletedExceptionally();
        }
    }
}
