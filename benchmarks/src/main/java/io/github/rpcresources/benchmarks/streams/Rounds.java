package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.proto.Order;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One contender's rounds of one kind of work. Warming up also sizes the order, so that a round has a fixed length. */
final class Rounds {
    private static final double ROUND_SECONDS = 0.3;
    private static final int QUIET_ROUNDS = 5;
    private static final double MAX_WARM_UP_SECONDS = 15;

    private final Pair pair;
    private final Work work;
    private final int streams;
    private final List<Mark> marks = new ArrayList<>();
    private Order order;
    private long items;
    private double warmUpSeconds;

    /** Totals at the end of a full round. They include what was compiled during the other contenders' turns. */
    private record Mark(double warmUpSeconds, double compilingSeconds) {}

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

    /** Says whether the compilers have been nearly idle over the last few rounds, or have had all their time. */
    boolean isWarm() {
        if (warmUpSeconds >= MAX_WARM_UP_SECONDS) {
            return true;
        }
        if (marks.size() <= QUIET_ROUNDS) {
            return false;
        }
        Mark from = marks.get(marks.size() - 1 - QUIET_ROUNDS);
        Mark to = marks.get(marks.size() - 1);
        return to.compilingSeconds - from.compilingSeconds < (to.warmUpSeconds - from.warmUpSeconds) / 4;
    }

    void warmUp() throws IOException, InterruptedException {
        double seconds = seconds();
        warmUpSeconds += seconds;
        if (seconds > ROUND_SECONDS / 2) {
            marks.add(new Mark(warmUpSeconds, pair.compilingSeconds()));
        }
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
