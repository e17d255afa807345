package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.rpcresources.benchmarks.proto.Item;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;

/** Reads 16 items and then pauses for 10 ms, and checks their order. Until it is started, it has stalled. */
final class SlowReader implements StreamObserver<Item> {
    private static final int ITEMS_AT_A_TIME = 16;
    private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(10, MILLISECONDS, Runnable::run);

    /** The name of the status that ended the stream, unless an item was lost. */
    final CompletableFuture<String> outcome = new CompletableFuture<>();

    private final long expectedItems;
    private final IntConsumer request;
    private long items;

    SlowReader(long expectedItems, IntConsumer request) {
        this.expectedItems = expectedItems;
        this.request = request;
    }

    void start() {
        request.accept(ITEMS_AT_A_TIME);
    }

    @Override
    public void onNext(Item item) {
        if (item.getNumber() != ++items) {
            outcome.complete("out of order");
        }
        if (items % ITEMS_AT_A_TIME == 0) {
            AFTER_A_PAUSE.execute(this::start);
        }
    }

    @Override
    public void onError(Throwable error) {
        outcome.complete(Status.fromThrowable(error).getCode().name());
    }

    @Override
    public void onCompleted() {
        outcome.complete(items == expectedItems ? "got all" : "OK with items lost");
    }
}
