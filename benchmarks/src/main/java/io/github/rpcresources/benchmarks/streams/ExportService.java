package io.github.rpcresources.benchmarks.streams;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.proto.ExportsGrpc;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Receipt;
import io.github.rpcresources.benchmarks.proto.Tick;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Handlers as most people write them: none asks whether its stream is ready. */
final class ExportService extends ExportsGrpc.ExportsImplBase {
    private final List<StreamObserver<Tick>> subscribers = new CopyOnWriteArrayList<>();

    @Override
    public void export(Order order, StreamObserver<Item> items) {
        new Writer(order).sendInAPlainLoop(items);
    }

    @Override
    public void subscribe(Receipt request, StreamObserver<Tick> ticks) {
        ((ServerCallStreamObserver<Tick>) ticks).setOnCancelHandler(() -> subscribers.remove(ticks));
        subscribers.add(ticks);
    }

    @Override
    public void nothing(Receipt request, StreamObserver<Receipt> response) {
        response.onNext(request);
        response.onCompleted();
    }

    int subscribers() {
        return subscribers.size();
    }

    /** Sends each item to every subscriber when it is due, and then ends their streams. */
    void broadcast(Order order, long everyNanos) {
        var writer = new Writer(order);
        long start = System.nanoTime();
        for (long i = 0; i < order.getItems(); i++) {
            long due = start + i * everyNanos;
            Uninterruptibles.sleepUninterruptibly(due - System.nanoTime(), NANOSECONDS);
            Tick tick = Tick.newBuilder()
                    .setItem(writer.nextItem())
                    .setDueNanos(due)
                    .build();
            subscribers.forEach(subscriber -> subscriber.onNext(tick));
        }
        subscribers.forEach(StreamObserver::onCompleted);
        subscribers.clear();
    }
}
