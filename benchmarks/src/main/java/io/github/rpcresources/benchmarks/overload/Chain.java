package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.concurrent.ExecutionException;

/**
 * A front service has a critical and a low-priority method, and both call the same method of a back service. Each has
 * its own process. The back one's bottleneck is not the CPU, since the two share their cores.
 */
final class Chain {
    static final String TITLE = "Two services, the second at 4x on a resource of 8";
    static final Job JOB = Request.query(20);

    private static final double CRITICAL_LOAD = 0.25;
    private static final double CALM_LOAD = 0.6;
    private static final double FLOOD_LOAD = 4;

    private Chain() {}

    static void compare(Field backs, double capacity, int rounds)
            throws IOException, InterruptedException, ExecutionException {
        Traffic traffic = new Traffic(
                seconds -> schedule(capacity, CALM_LOAD, seconds), seconds -> schedule(capacity, FLOOD_LOAD, seconds));
        try (Field fronts = new Field(Dependencies.ALL)) {
            fronts.restartInFrontOf(backs);
            WarmUp.run(fronts.get(Contender.STOCK), traffic, 2);
            for (Server front : fronts.limited(0)) {
                WarmUp.run(front, traffic, Runs.QUICK ? 2 : 8);
            }
            fronts.restartInFrontOf(backs);
            var unused = fronts.atOnce(front -> front.closedLoop(call(Route.LOW), 1, 0.2)); // Connects to the back.

            Results results = traffic.run(TITLE, fronts, rounds);
            FairnessSuite.checkOverloaded(results);
            results.check(
                    all -> all.goodput() < 1.2 * Setup.BACK.connections() * 1e6 / JOB.getQueryMicros(),
                    "More calls were answered than the back service can serve");
            results.pooled("Critical calls served, %", all -> all.critical().percentServed())
                    .printAtLeast(99.9);
            results.median("Their p99, ms", all -> all.critical().latencyMillis(99))
                    .print();
            results.pooled("Other calls served, %", all -> all.others().percentServed())
                    .print();
            results.median("Goodput/s", Outcomes::goodput).print();
        }
    }

    private static Schedule schedule(double capacity, double load, double seconds) {
        return new Schedule()
                .poisson(CRITICAL_LOAD * capacity, 0, seconds, call(Route.CRITICAL))
                .poisson((load - CRITICAL_LOAD) * capacity, 0, seconds, call(Route.LOW));
    }

    private static Request call(Route route) {
        return Request.of(route, JOB).within(FairnessSuite.DEADLINE);
    }
}
