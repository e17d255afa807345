package io.github.rpcresources.executor.internal;

import java.util.concurrent.atomic.AtomicInteger;

/** A heap whose figure after collection changes only when it is collected. */
final class FakeHeap implements Heap {
    volatile double liveShare;
    volatile double shareAfterCollection;
    final AtomicInteger collections = new AtomicInteger();

    @Override
    public boolean isOverAfterCollection(double share) {
        return shareAfterCollection > share;
    }

    @Override
    public void collect() {
        shareAfterCollection = liveShare;
        collections.incrementAndGet();
    }
}
