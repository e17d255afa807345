package io.github.rpcresources.benchmarks.overload;

import java.io.IOException;
import java.util.concurrent.ExecutionException;

/**
 * Critical calls at a steady rate, and low-priority requests that come on top.
 *
 * @param calmPerSecond a rate of those that the server can easily bear
 */
record Flood(Request critical, double criticalPerSecond, Request low, double calmPerSecond, double floodPerSecond) {
    static final int CRITICAL_PER_SECOND = 200;

    Flood(Request critical, Request low, double calmPerSecond, double floodPerSecond) {
        this(critical, CRITICAL_PER_SECOND, low, calmPerSecond, floodPerSecond);
    }

    Results run(String title, Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        field.restart(low.route() == Route.HTTP ? Setup.PRIORITIES_AND_HTTP : Setup.PRIORITIES);
        return traffic().run(title, field, rounds);
    }

    Traffic traffic() {
        return new Traffic(seconds -> schedule(calmPerSecond, seconds), seconds -> schedule(floodPerSecond, seconds));
    }

    Schedule schedule(double lowPerSecond, double seconds) {
        return new Schedule().poisson(criticalPerSecond, 0, seconds, critical).poisson(lowPerSecond, 0, seconds, low);
    }
}
