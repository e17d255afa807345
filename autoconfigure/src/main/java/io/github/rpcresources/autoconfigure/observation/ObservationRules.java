package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Series.Total.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Names the chatty streams, on one side, that a custom handler slows, or that tracing slows although they are batched.
 *
 * @param calls the streams whose every message is shown to a handler, by method
 * @param messages the messages of those
 */
record ObservationRules(String side, Total calls, Total messages) {
    private static final double CHATTY_PER_SECOND = 1000;
    private static final int CHATTY_PER_CALL = 20;

    ObservationRules(String side) {
        this(
                side,
                new Total("observed " + side + " streams", Kind.RECENT),
                new Total("observed " + side + " messages", Kind.RECENT));
    }

    /** {@code customHandlers} has a handler's class for each method that more than tracing listens to. */
    List<Advice> advise(Series series, BatchingSnapshot batching, Map<String, String> customHandlers) {
        Series minute = series.lastMinute();
        double seconds = minute.secondsForRate(messages);
        List<Advice> advice = new ArrayList<>();
        minute.bySubject(messages).forEach((method, count) -> {
            if (count / seconds < CHATTY_PER_SECOND || count < CHATTY_PER_CALL * minute.get(calls, method)) {
                return;
            }
            String rate = "Its " + side + " streams " + Math.round(count / seconds) + " messages a second, and ";
            String handler = customHandlers.get(method);
            if (handler != null) {
                advice.add(new Advice(
                        method,
                        rate + "the observation handler " + handler
                                + " is told of each, so rpc-resources.metrics.fast-observations does not apply.",
                        "Have the handler's supportsContext refuse this method, or remove its onEvent and onScope methods, or "
                                + leaveUnobserved(),
                        Map.of()));
            } else if (isBatched(method, batching)) {
                advice.add(new Advice(
                        method,
                        rate + "tracing makes a span event of each, which batching cannot save.",
                        "Put more into each message, or " + leaveUnobserved(),
                        Map.of()));
            }
        });
        return advice;
    }

    private boolean isBatched(String method, BatchingSnapshot batching) {
        return batching.methods().stream()
                .filter(row -> row.side().equals(side) && row.name().equals(method))
                .anyMatch(row -> row.messages() + row.readAheadMessages() > 0);
    }

    private String leaveUnobserved() {
        return "leave this method unobserved with an ObservationPredicate bean, which also ends its grpc." + side
                + " meters and its spans.";
    }
}
