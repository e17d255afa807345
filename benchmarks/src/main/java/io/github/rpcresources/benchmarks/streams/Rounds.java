package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.proto.Order;
import java.io.IOException;

/** One contender's rounds of one kind of work. Warming up also sizes the order, so that a round has a fixed length. */
final class Rounds {
    private static final double ROUND_SECONDS = 0.3;

    private final Pair pair;
    private final Work work;
    private final int streams;
    private final Warmth warmth;
    private Order order;
    private long items;

    Rounds(Pair pair, Work work, int itemBytes, int pageBytes, int streams) {
        this.pair = pair;
        this.warmth = new Warmth(pair);
        this.work = work;
        this.streams = streams;
        this.order = Order.newBuilder()
                .setItems(20)
                .setItemBytes(itemBytes)
                .setPageBytes(pageBytes)
                .build();
    }

    boolean isWarm() {
        return warmth.isWarm();
    }

    void warmUp() throws IOException, InterruptedException {
        double seconds = seconds();
        warmth.addRound(seconds);
        order = order.toBuilder()
                .setItems(1 + (long) (order.getItems() * Math.min(4, ROUND_SECONDS / seconds)))
                .build();
    }

    double itemsPerSecond() throws IOException, InterruptedException {
        return order.getItems() * streams / seconds();
    }

    /** Returns the items of all rounds so far. */
    long items() {
        return items;
    }

    private double seconds() throws IOException, InterruptedException {
        items += order.getItems() * streams;
        return pair.seconds(work, order, streams);
    }
}
