package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Page;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.StreamsGrpc;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;

/** The server's process. It answers {@code port}, and {@code cpu} with the nanoseconds that it has used. */
public final class StreamServer extends StreamsGrpc.StreamsImplBase {
    private StreamServer() {}

    public static void main(String[] arguments) throws IOException {
        ServerBuilder<?> builder = Local.server();
        Setup.valueOf(arguments[0]).apply(builder, new StreamServer().bindService());
        Server server = builder.build().start();
        Child.answer(words -> words.get(0).equals("port") ? server.getPort() : Cpu.processNanos());
    }

    @Override
    public void download(Order order, StreamObserver<Item> items) {
        new Writer(order).sendOnReady((ServerCallStreamObserver<Item>) items, Writer::nextItem);
    }

    @Override
    public void downloadPages(Order order, StreamObserver<Page> pages) {
        new Writer(order).sendOnReady((ServerCallStreamObserver<Page>) pages, Writer::nextPage);
    }

    @Override
    public StreamObserver<Item> upload(StreamObserver<Receipt> receipt) {
        return read(receipt);
    }

    @Override
    public StreamObserver<Page> uploadPages(StreamObserver<Receipt> receipt) {
        return read(receipt);
    }

    private <T> StreamObserver<T> read(StreamObserver<Receipt> receipt) {
        Reader<T> reader = new Reader<>();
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
