package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Unary calls at a multiple of what a stock server can serve. Critical and low-priority calls do the same job. */
record UnaryFlood(int times, String bottleneck, Job job, double goodputAgainstNetflix) {
    private static final double CALM_LOAD = 0.6;

    static final List<UnaryFlood> ALL = List.of(
            new UnaryFlood(3, "CPU", Request.cpu(2), 0.98),
            new UnaryFlood(6, "CPU", Request.cpu(2), 1),
            new UnaryFlood(3, "a resource of 8", Request.query(10), 0.98),
            new UnaryFlood(6, "a resource of 8", Request.query(10), 0.98));

    String title() {
        return times + "x on " + bottleneck;
    }

    static Flood flood(int times, Job job, double capacity) {
        Flood flood = new Flood(
                Request.of(Route.CRITICAL, job),
                Request.of(Route.LOW, job),
                CALM_LOAD * capacity - Flood.CRITICAL_PER_SECOND,
                times * capacity - Flood.CRITICAL_PER_SECOND);
        Figures.check(flood.calmPerSecond() > 0, "The machine is too slow or busy: its capacity is " + capacity + "/s");
        return flood;
    }

    void compare(Field field, double capacity, int rounds)
            throws IOException, InterruptedException, ExecutionException {
        Results results = flood(times, job, capacity)
                .run(title() + ", capacity " + Figures.format(capacity) + "/s", field, rounds);
        results.pooled("Critical calls served, %", all -> all.critical().percentServed())
                .printAtLeast(99.9);
        results.median(
                        "Their p99 after the first second, ms",
                        all -> all.critical().dueBetween(1, Traffic.SECONDS).latencyMillis(99))
                .printAtMostNetflix();
        results.median("Goodput/s", Outcomes::goodput).printAtLeastNetflix(goodputAgainstNetflix);
    }
}
