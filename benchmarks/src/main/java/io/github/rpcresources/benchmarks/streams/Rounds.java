package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.proto.Order;
import java.io.IOException;

/** One contender's rounds of one kind of work. Warming up also sizes the order, so that a round has a fixed length. */
final class Rounds {
    private static final double ROUND_SECONDS = 0.3;
    private static final int QUIET_ROUNDS = 3;
    private static final double MAX_WARM_UP_SECONDS = 25;

    private final Pair pair;
    private final Work work;
    private final int streams;
    private Order order;
    private long items;
    private int quietRounds;
    private double warmUpSeconds;

    Rounds(Pair pair, Work work, int itemBytes, int pageBytes, int streams) {
        this.pair = pair;
        this.work = work;
        this.streams = streams;
        this.order = Order.newBuilder()
                .setItems(20)
                .setItemBytes(itemBytes)
                .setPageBytes(pageBytes)
                .build();
    }

    /** Says whether the compilers have been nearly idle for some rounds running, or have had all their time. */
    boolean isWarm() {
        return quietRounds >= QUIET_ROUNDS || warmUpSeconds >= MAX_WARM_UP_SECONDS;
    }

    void warmUp() throws IOException, InterruptedException {
        double compiling = pair.compilingSeconds();
        double seconds = seconds();
        warmUpSeconds += seconds;
        boolean full = seconds > ROUND_SECONDS / 2 && seconds < ROUND_SECONDS * 2;
        quietRounds = full && pair.compilingSeconds() - compiling < seconds / 5 ? quietRounds + 1 : 0;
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
