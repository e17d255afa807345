package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.Request.waiting;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** Traffic that looks alarming but meets no bottleneck, so that a stock server serves all of it. */
record HealthyTraffic(String title, double seconds, Supplier<Schedule> calls) {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int CRITICAL_PER_SECOND = 50;

    /** Up to this rate, a server needs so little CPU that all contenders can run at once. */
    private static final int LIGHT_PER_SECOND = 500;

    /** A row this long runs once, to save the suite's time. No call waits for longer. */
    private static final int LONG_SECONDS = 20;

    /** A log-normal's p99 is this many standard deviations above its median. */
    private static final double Z_99 = 2.326;

    static final List<HealthyTraffic> ALL = List.of(
            new HealthyTraffic(
                    "Slowdown from 20 to 200 ms at 400/s",
                    6,
                    () -> new Schedule().poisson(400, 0, 2, call(20)).poisson(400, 2, 6, call(200))),
            new HealthyTraffic(
                    "Slowdown from 100 ms to 1 s at 100/s",
                    6,
                    () -> new Schedule().poisson(100, 0, 2, call(100)).poisson(100, 2, 6, call(1000))),
            new HealthyTraffic(
                    "100 long polls of 20 s",
                    LONG_SECONDS,
                    () -> new Schedule().burst(100, 0.5, call(LONG_SECONDS * 1000))),
            new HealthyTraffic(
                    "Bursts of 300, after a slowdown from 50 to 200 ms",
                    9,
                    () -> new Schedule()
                            .poisson(100, 0, 2, call(50))
                            .poisson(100, 2, 9, call(200))
                            .burst(300, 3.5, call(200))
                            .burst(300, 8.5, call(200))),
            new HealthyTraffic(
                    "Log-normal waits, median 60 ms and p99 1.3 s, at 150/s",
                    5,
                    () -> new Schedule()
                            .poisson(
                                    150,
                                    0,
                                    5,
                                    random -> call(60 * Math.pow(1300.0 / 60, random.nextGaussian() / Z_99)))),
            new HealthyTraffic("Cold start at 3,000/s of 50 ms", 2, () -> new Schedule().poisson(3000, 0, 2, call(50))),
            new HealthyTraffic("Cold start at 100/s of 1 s", 3, () -> new Schedule().poisson(100, 0, 3, call(1000))));

    private static Request call(double waitMillis) {
        return Request.of(Route.NORMAL, waiting(Math.min(waitMillis, LONG_SECONDS * 1000)))
                .within(PATIENCE);
    }

    /** Each round has new apps, since a limiter that has seen the traffic before would have it easy. */
    void compare(Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        Results results = new Results(title);
        for (int round = 0; round < (seconds < LONG_SECONDS ? rounds : 1); round++) {
            Schedule schedule = calls.get();
            boolean light = schedule.inOrder().size() / seconds <= LIGHT_PER_SECOND;
            schedule.poisson(
                    CRITICAL_PER_SECOND,
                    0,
                    seconds,
                    Request.of(Route.CRITICAL, Job.getDefaultInstance()).within(PATIENCE));
            field.restart(Setup.PRIORITIES);
            Field.Turn<Outcomes> turn = server -> server.measure(schedule);
            (light ? field.atOnce(turn) : field.inTurn(turn)).forEach(results::add);
        }
        results.pooled("Refused, %", all -> 100 - all.others().percentServed()).printAtMost(0);
        results.pooled("Critical calls refused", all -> all.critical().failed()).printAtMost(0);
        results.median("Their p99, ms", all -> all.critical().latencyMillis(99)).print();
    }
}
