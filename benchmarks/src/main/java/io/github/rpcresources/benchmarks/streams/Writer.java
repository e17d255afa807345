package io.github.rpcresources.benchmarks.streams;

import com.google.protobuf.ByteString;
import io.github.rpcresources.benchmarks.proto.Item;
import io.github.rpcresources.benchmarks.proto.Order;
import io.github.rpcresources.benchmarks.proto.Page;
import io.grpc.stub.CallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Sends an order's items, building each one afresh as a real producer would. */
final class Writer {
    private final Order order;
    private final ByteString payload;
    private long sent;
    private boolean completed;

    Writer(Order order) {
        this.order = order;
        int size = order.getItemBytes();
        this.payload = IntStream.rangeClosed(size - 13, size - 11)
                .mapToObj(length -> ByteString.copyFrom(new byte[length]))
                .filter(bytes ->
                        Item.newBuilder().setNumber(1).setPayload(bytes).build().getSerializedSize() == size)
                .findFirst()
                .orElseThrow();
    }

    Item nextItem() {
        return Item.newBuilder().setNumber(++sent).setPayload(payload).build();
    }

    Page nextPage() {
        Page.Builder page = Page.newBuilder();
        for (int i = 0; i < order.getPageBytes() / order.getItemBytes() && sent < order.getItems(); i++) {
            page.addItems(nextItem());
        }
        return page.build();
    }

    void sendInAPlainLoop(StreamObserver<Item> stream) {
        while (sent < order.getItems()) {
            stream.onNext(nextItem());
        }
        stream.onCompleted();
    }

    /** Sends as fast as flow control allows. */
    <T> void sendOnReady(CallStreamObserver<T> stream, Function<Writer, T> next) {
        stream.setOnReadyHandler(() -> {
            while (sent < order.getItems() && stream.isReady()) {
                stream.onNext(next.apply(this));
            }
            if (sent == order.getItems() && !completed) {
                completed = true;
                stream.onCompleted();
            }
        });
    }
}
