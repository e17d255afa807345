package io.github.rpcresources.benchmarks.streams;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Page;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.StreamsGrpc;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;

/** The service that every contender serves. */
final class StreamService extends StreamsGrpc.StreamsImplBase {
    private static final Duration SLOW_HANDLER = Duration.ofMillis(2);

    @Override
    public void download(Order order, StreamObserver<Item> items) {
        new Writer(order).sendOnReady((ServerCallStreamObserver<Item>) items, Writer::nextItem);
    }

    @Override
    public void downloadInAPlainLoop(Order order, StreamObserver<Item> items) {
        new Writer(order).sendInAPlainLoop(items);
    }

    @Override
    public void downloadPages(Order order, StreamObserver<Page> pages) {
        new Writer(order).sendOnReady((ServerCallStreamObserver<Page>) pages, Writer::nextPage);
    }

    @Override
    public StreamObserver<Item> upload(StreamObserver<Receipt> receipt) {
        return read(receipt, new Reader<>());
    }

    @Override
    public StreamObserver<Page> uploadPages(StreamObserver<Receipt> receipt) {
        return read(receipt, new Reader<>());
    }

    @Override
    public StreamObserver<Item> uploadSlowly(StreamObserver<Receipt> receipt) {
        return read(receipt, new Reader<>() {
            @Override
            public void onNext(Item item) {
                Uninterruptibles.sleepUninterruptibly(SLOW_HANDLER);
                super.onNext(item);
            }
        });
    }

    private <T> StreamObserver<T> read(StreamObserver<Receipt> receipt, Reader<T> reader) {
        var unused = reader.total.thenAccept(
                items -> nothing(Receipt.newBuilder().setItems(items).build(), receipt));
        return reader;
    }

    @Override
    public StreamObserver<Item> echo(StreamObserver<Item> items) {
        return items;
    }

    @Override
    public void nothing(Receipt request, StreamObserver<Receipt> response) {
        response.onNext(request);
        response.onCompleted();
    }
}
