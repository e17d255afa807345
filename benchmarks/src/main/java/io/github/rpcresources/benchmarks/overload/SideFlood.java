package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.Request.cpu;
import static io.github.rpcresources.benchmarks.overload.Request.query;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * A flood of work that a limit on unary calls does not see, at three times what its bottleneck could do.
 *
 * @param capacity how many such requests the cores or the connections could serve each second, with no overhead
 */
record SideFlood(String title, Job criticalJob, Request low, double capacity) {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final double CALM_LOAD = 0.3;
    private static final double FLOOD_LOAD = 3;

    static final List<SideFlood> ALL = List.of(
            new SideFlood("Stream messages of 20 ms of CPU", cpu(2), Request.of(Route.STREAM, cpu(20)), CORES / 0.020),
            new SideFlood(
                    "Abandoned async queries of 60 ms",
                    query(2),
                    Request.of(Route.ASYNC, query(60)).within(Duration.ofMillis(20)),
                    Setup.PRIORITIES.connections() / 0.060),
            new SideFlood("HTTP requests of 50 ms of CPU", cpu(2), Request.of(Route.HTTP, cpu(50)), CORES / 0.050));

    void compare(Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        Results results = new Flood(
                        Request.of(Route.CRITICAL, criticalJob), low, CALM_LOAD * capacity, FLOOD_LOAD * capacity)
                .run(title, field, rounds);
        results.pooled("Critical calls served, %", all -> all.critical().percentServed())
                .printAtLeast(99.9);
        results.median("Their p99, ms", all -> all.critical().latencyMillis(99)).print();
        results.median(
                        "The flood's answers/s",
                        all -> all.others().ended(Ending.ANSWERED).count() / all.seconds())
                .print();
        results.median(
                        "Its refusals/s",
                        all -> all.others().ended(Ending.REFUSED).count() / all.seconds())
                .print();
    }
}
