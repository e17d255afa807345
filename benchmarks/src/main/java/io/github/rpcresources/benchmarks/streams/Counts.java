package io.github.rpcresources.benchmarks.streams;

import java.util.stream.Stream;

/**
 * What an end has counted.
 *
 * @param sent by the app's own gRPC meters, as is {@code received}
 * @param batched messages that ours sent in batches
 * @param readAhead messages that ours received ahead of demand
 */
record Counts(long sent, long received, long batched, long batches, long readAhead) {
    static final Counts NONE = new Counts(0, 0, 0, 0, 0);

    static Counts parse(String line) {
        long[] numbers =
                Stream.of(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
        return new Counts(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
    }

    String line() {
        return sent + " " + received + " " + batched + " " + batches + " " + readAhead;
    }

    Counts plus(Counts other) {
        return new Counts(
                sent + other.sent,
                received + other.received,
                batched + other.batched,
                batches + other.batches,
                readAhead + other.readAhead);
    }

    Counts minus(Counts other) {
        return new Counts(
                sent - other.sent,
                received - other.received,
                batched - other.batched,
                batches - other.batches,
                readAhead - other.readAhead);
    }
}
