package io.github.rpcresources.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.StreamsGrpc;
import io.grpc.Channel;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The client's side of each kind of work. */
final class Caller {
    private static final long PROBE_INTERVAL_NANOS = 3_000_000;

    private final Channel channel;

    Caller(Channel channel) {
        this.channel = channel;
    }

    /** Moves the order's items over each of the streams, and returns how many seconds that took. */
    double seconds(Work work, Order order, int streams) throws Exception {
        long start = System.nanoTime();
        startAll(work, order, streams).get(2, TimeUnit.MINUTES);
        return (System.nanoTime() - start) / 1e9;
    }

    /** Does the same while it sends unary calls on a schedule. Their latency counts from when they were due. */
    Probed probe(Work work, Order order, int streams) throws Exception {
        var stub = StreamsGrpc.newFutureStub(channel);
        List<Future<Long>> latencies = new ArrayList<>();
        long start = System.nanoTime();
        Future<Long> end = startAll(work, order, streams)
                .thenApply(done -> System.nanoTime())
                .orTimeout(2, TimeUnit.MINUTES);
        while (!end.isDone()) {
            long due = start + (latencies.size() + 1) * PROBE_INTERVAL_NANOS;
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            latencies.add(Futures.transform(
                    stub.nothing(Receipt.getDefaultInstance()), reply -> System.nanoTime() - due, Runnable::run));
        }
        long[] nanos = new long[latencies.size()];
        for (int i = 0; i < nanos.length; i++) {
            nanos[i] = latencies.get(i).get(2, TimeUnit.MINUTES);
        }
        Arrays.sort(nanos);
        return new Probed(
                (end.get() - start) / 1e9, nanos.length, nanos[(int) Math.ceil(nanos.length * 0.99) - 1] / 1e6);
    }

    /** How long the streams took, and how the unary calls beside them fared. */
    record Probed(double seconds, int calls, double p99Millis) {}

    private CompletableFuture<Void> startAll(Work work, Order order, int streams) {
        return CompletableFuture.allOf(Stream.generate(() -> start(work, order))
                .limit(streams)
                .map(stream -> stream.thenAccept(items -> Figures.check(items == order.getItems(), "Items were lost")))
                .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Long> start(Work work, Order order) {
        var stub = StreamsGrpc.newStub(channel);
        boolean paged = order.getPageBytes() > 0;
        return switch (work) {
            case DOWN -> paged ? download(order, stub::downloadPages) : download(order, stub::download);
            case UP ->
                paged
                        ? upload(order, stub::uploadPages, Writer::nextPage)
                        : upload(order, stub::upload, Writer::nextItem);
            case UP_TO_A_SLOW_HANDLER -> upload(order, stub::uploadSlowly, Writer::nextItem);
            case DOWN_FROM_A_PLAIN_LOOP -> download(order, stub::downloadInAPlainLoop);
            case DOWN_TO_A_BLOCKING_STUB -> downloadBlocking(order);
            case PING_PONG -> new PingPong(order).start(stub);
            case UNARY ->
                CompletableFuture.supplyAsync(() -> callOneByOne(order.getItems()), task -> new Thread(task).start());
        };
    }

    private static <T> CompletableFuture<Long> download(Order order, BiConsumer<Order, StreamObserver<T>> method) {
        Reader<T> reader = new Reader<>();
        method.accept(order, reader);
        return reader.total;
    }

    private CompletableFuture<Long> downloadBlocking(Order order) {
        Reader<Item> reader = new Reader<>();
        StreamsGrpc.newBlockingStub(channel).download(order).forEachRemaining(reader::onNext);
        reader.onCompleted();
        return reader.total;
    }

    private long callOneByOne(long calls) {
        var stub = StreamsGrpc.newBlockingStub(channel);
        return LongStream.range(0, calls)
                .filter(call -> stub.nothing(Receipt.getDefaultInstance()).getItems() == 0)
                .count();
    }

    private static <T> CompletableFuture<Long> upload(
            Order order, Consumer<StreamObserver<Receipt>> method, Function<Writer, T> next) {
        Upload<T> upload = new Upload<>(order, next);
        method.accept(upload);
        return upload.total;
    }

    private static final class Upload<T> extends Counted<Receipt> implements ClientResponseObserver<T, Receipt> {
        private final Order order;
        private final Function<Writer, T> next;

        Upload(Order order, Function<Writer, T> next) {
            this.order = order;
            this.next = next;
        }

        @Override
        public void beforeStart(ClientCallStreamObserver<T> requests) {
            new Writer(order).sendOnReady(requests, next);
        }

        @Override
        public void onNext(Receipt receipt) {
            items = receipt.getItems();
        }
    }

    private static final class PingPong extends Counted<Item> {
        private final Order order;
        private final Writer writer;
        private @Nullable StreamObserver<Item> pings;

        PingPong(Order order) {
            this.order = order;
            this.writer = new Writer(order);
        }

        synchronized CompletableFuture<Long> start(StreamsGrpc.StreamsStub stub) {
            pings = stub.echo(this);
            pings.onNext(writer.nextItem());
            return total;
        }

        @Override
        public synchronized void onNext(Item pong) {
            items = pong.getNumber();
            if (items == order.getItems()) {
                requireNonNull(pings).onCompleted();
            } else {
                requireNonNull(pings).onNext(writer.nextItem());
            }
        }
    }
}
