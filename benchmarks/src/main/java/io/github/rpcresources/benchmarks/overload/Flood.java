package io.github.rpcresources.benchmarks.overload;

import java.io.IOException;
import java.util.concurrent.ExecutionException;

/**
 * Critical calls at a steady rate, and low-priority requests that come on top.
 *
 * @param calmPerSecond a rate of those that the server can easily bear
 */
record Flood(Request critical, Request low, double calmPerSecond, double floodPerSecond) {
    static final int CRITICAL_PER_SECOND = 200;
    static final double SECONDS = 4;

    /** A stock server starts a thread for each call of its backlog, so it gets one short flood. */
    private static final double STOCK_SECONDS = 2;

    private static final double CALM_SECONDS = 1;

    /** New apps first see calm traffic. Then each flood starts from rest, and its onset counts. */
    Results run(String title, Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        field.restart(low.route() == Route.HTTP);
        Results results = new Results(title);
        for (Server server : field.limited(0)) {
            server.run(schedule(calmPerSecond, CALM_SECONDS));
        }
        for (int round = 0; round < rounds; round++) {
            Schedule schedule = schedule(floodPerSecond, SECONDS);
            for (Server server : field.limited(round)) {
                results.add(server.contender, server.measure(schedule));
            }
        }
        Server stock = field.get(Contender.STOCK);
        stock.run(schedule(calmPerSecond, CALM_SECONDS / 3));
        results.add(Contender.STOCK, stock.measure(schedule(floodPerSecond, STOCK_SECONDS)));
        return results;
    }

    Schedule schedule(double lowPerSecond, double seconds) {
        return new Schedule().poisson(CRITICAL_PER_SECOND, 0, seconds, critical).poisson(lowPerSecond, 0, seconds, low);
    }
}
