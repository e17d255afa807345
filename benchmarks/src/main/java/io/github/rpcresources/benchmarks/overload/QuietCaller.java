package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.FairnessSuite.call;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Two callers of one method. One asks for a fifth of the capacity, and the other for ten times all of it. */
record QuietCaller(String work, Job job) {
    private static final String QUIET = Setup.FIRST;
    private static final String NOISY = Setup.SECOND;
    private static final double QUIET_LOAD = 0.2;
    private static final double CALM_LOAD = 0.3;
    private static final double NOISY_LOAD = 10;
    private static final double ALONE_SECONDS = 3;

    static final List<QuietCaller> ALL = List.of(
            new QuietCaller("10 ms of CPU", Request.cpu(10)),
            new QuietCaller("25 ms on a resource of 8", Request.query(25)));

    String title() {
        return "A quiet caller beside one at 10x, " + work;
    }

    void compare(Field field, double capacity, int rounds)
            throws IOException, InterruptedException, ExecutionException {
        field.restart(Setup.TWO_CALLERS);
        Results alone = new Results(title());
        Schedule onlyQuiet = quiet(capacity, ALONE_SECONDS);
        field.inTurn(server -> {
                    server.closedLoop(call(job).from(QUIET), 1, 0.2); // A new app's first calls are slow.
                    return server.run(onlyQuiet);
                })
                .forEach(alone::add);
        alone.check(all -> all.percentServed() > 95, "The quiet caller was not served even alone");

        Request noisy = call(job).from(NOISY);
        Results results = new Traffic(
                        seconds -> quiet(capacity, seconds).poisson(CALM_LOAD * capacity, 0, seconds, noisy),
                        seconds -> quiet(capacity, seconds).poisson(NOISY_LOAD * capacity, 0, seconds, noisy))
                .run(title(), field, rounds);
        FairnessSuite.checkOverloaded(results);
        FairnessSuite.checkNamed(field);

        results.pooled("Quiet calls served, %", all -> all.from(QUIET).percentServed())
                .printAtLeast(99.9);
        Results.Line p99Alone = alone.pooled("Their p99 alone, ms", all -> all.latencyMillis(99));
        p99Alone.print();
        results.pooled("Their p99 in the flood, ms", all -> all.from(QUIET).latencyMillis(99))
                .print();
        Results.Line p99Settled = results.pooled(
                "The same after the first second, ms",
                all -> all.from(QUIET).dueBetween(1, Traffic.SECONDS).latencyMillis(99));
        p99Settled.print();
        p99Settled.dividedBy(p99Alone, "That / alone").printAtMost(3);
        results.median("Goodput/s", Outcomes::goodput).print();
    }

    private Schedule quiet(double capacity, double seconds) {
        return new Schedule()
                .poisson(QUIET_LOAD * capacity, 0, seconds, call(job).from(QUIET));
    }
}
