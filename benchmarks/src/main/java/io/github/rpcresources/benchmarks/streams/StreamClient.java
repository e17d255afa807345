package io.github.rpcresources.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.StreamsGrpc;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The client's process. Given {@code work items itemBytes pageBytes streams}, it does that and answers in seconds. */
public final class StreamClient {
    private final ManagedChannel channel;

    private StreamClient(ManagedChannel channel) {
        this.channel = channel;
    }

    public static void main(String[] arguments) {
        ManagedChannelBuilder<?> builder = Local.channel(Integer.parseInt(arguments[1]));
        Setup.valueOf(arguments[0]).apply(builder);
        Child.answer(new StreamClient(builder.build())::time);
    }

    private double time(List<String> words) throws Exception {
        Order order = Order.newBuilder()
                .setItems(Long.parseLong(words.get(1)))
                .setItemBytes(Integer.parseInt(words.get(2)))
                .setPageBytes(Integer.parseInt(words.get(3)))
                .build();
        long start = System.nanoTime();
        for (var stream : Stream.generate(() -> start(words.get(0), order))
                .limit(Integer.parseInt(words.get(4)))
                .toList()) {
            Figures.check(stream.get(2, TimeUnit.MINUTES) == order.getItems(), "Items were lost");
        }
        return (System.nanoTime() - start) / 1e9;
    }

    private CompletableFuture<Long> start(String work, Order order) {
        var stub = StreamsGrpc.newStub(channel);
        boolean paged = order.getPageBytes() > 0;
        return switch (work) {
            case "down" -> paged ? download(order, stub::downloadPages) : download(order, stub::download);
            case "up" ->
                paged
                        ? upload(order, stub::uploadPages, Writer::nextPage)
                        : upload(order, stub::upload, Writer::nextItem);
            case "blocking" -> downloadBlocking(order);
            case "ping" -> new PingPong(order).start(stub);
            case "unary" ->
                CompletableFuture.supplyAsync(() -> callOneByOne(order.getItems()), task -> new Thread(task).start());
            default -> throw new IllegalArgumentException(work);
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
