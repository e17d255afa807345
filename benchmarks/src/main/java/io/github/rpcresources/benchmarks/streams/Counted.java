package io.github.rpcresources.benchmarks.streams;

import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;

/** A call that ends with the number of items that got through. */
abstract class Counted<T> implements StreamObserver<T> {
    final CompletableFuture<Long> total = new CompletableFuture<>();
    long items;

    @Override
    public void onError(Throwable cause) {
        total.completeExceptionally(cause);
    }

    @Override
    public void onCompleted() {
        total.complete(items);
    }
}
