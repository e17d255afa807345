package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Page;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;

/** Receives items or pages of them, and checks that none is lost, repeated or out of order. */
final class Reader<T> implements StreamObserver<T> {
    final CompletableFuture<Long> total = new CompletableFuture<>();
    private long items;

    @Override
    public void onNext(T message) {
        if (message instanceof Page page) {
            page.getItemsList().forEach(this::count);
        } else {
            count((Item) message);
        }
    }

    private void count(Item item) {
        Figures.check(item.getNumber() == ++items, "An item came out of order");
    }

    @Override
    public void onError(Throwable cause) {
        total.completeExceptionally(cause);
    }

    @Override
    public void onCompleted() {
        total.complete(items);
    }
}
