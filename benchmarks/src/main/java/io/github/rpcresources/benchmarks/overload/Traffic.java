package io.github.rpcresources.benchmarks.overload;

import java.io.IOException;
import java.util.function.DoubleFunction;

/** A row's requests for so many seconds: at a rate that the server can easily bear, and as a flood. */
record Traffic(DoubleFunction<Schedule> calm, DoubleFunction<Schedule> flood) {
    static final double SECONDS = 4;
    static final double CALM_SECONDS = 1;

    /** A stock server starts a thread for each call of its backlog, so it gets one short flood. */
    private static final double STOCK_SECONDS = 2;

    /** The apps first see calm traffic. Then each flood starts from rest, and its onset counts. */
    Results run(String title, Field field, int rounds) throws IOException {
        Results results = new Results(title);
        for (Server server : field.limited(0)) {
            server.run(calm.apply(CALM_SECONDS));
        }
        for (int round = 0; round < rounds; round++) {
            Schedule schedule = flood.apply(SECONDS);
            for (Server server : field.limited(round)) {
                results.add(server.contender, server.measure(schedule));
            }
        }
        results.add(Contender.STOCK, runOnStock(field));
        return results;
    }

    Outcomes runOnStock(Field field) throws IOException {
        Server stock = field.get(Contender.STOCK);
        stock.run(calm.apply(CALM_SECONDS / 3));
        return stock.measure(flood.apply(STOCK_SECONDS));
    }
}
