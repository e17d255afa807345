package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.proto.Order;

/** What a client does with an order. */
public enum Work {
    DOWN,
    DOWN_TO_A_BLOCKING_STUB,
    DOWN_FROM_A_PLAIN_LOOP,
    UP,
    UP_TO_A_SLOW_HANDLER,
    PING_PONG,
    UNARY;

    /** Returns how many items the client sends. An order or a receipt counts as one. */
    long requests(Order order) {
        return this == DOWN || this == DOWN_TO_A_BLOCKING_STUB || this == DOWN_FROM_A_PLAIN_LOOP ? 1 : order.getItems();
    }

    long responses(Order order) {
        return this == UP || this == UP_TO_A_SLOW_HANDLER ? 1 : order.getItems();
    }
}
