package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.Runs.QUICK;
import static io.github.rpcresources.benchmarks.overload.Runs.ROUNDS;
import static io.github.rpcresources.benchmarks.overload.Runs.select;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * Shares between callers, and priority across two services, beside stock apps and Netflix's limiter.
 *
 * <p>The apps, the generator, the rounds and the system properties are those of the {@link OverloadSuite}, with
 * deadlines of 500 ms. Callers name themselves in a header, and {@link Setup} has what each limiter is told of them.
 * {@link QuietCaller}, {@link CpuShares}, {@link ManyCallers} and {@link Chain} each describe their rows. The filters
 * {@code Callers:} and {@code Chains:} select the two groups.
 *
 * <p>A run fails if a flood was no overload, if more was served than the bottleneck allows, if the quiet caller was not
 * served when alone, or if our server did not learn the callers' names.
 */
public final class FairnessSuite implements Suite {
    static final Duration DEADLINE = Duration.ofMillis(500);

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        List<QuietCaller> quiet = select("Callers", QuietCaller.ALL, QuietCaller::title, wanted);
        List<CpuShares> shares = select("Callers", CpuShares.ALL, CpuShares::title, wanted);
        boolean many = wanted.test("Callers: " + ManyCallers.TITLE);
        boolean chain = wanted.test("Chains: " + Chain.TITLE);
        boolean callers = !quiet.isEmpty() || !shares.isEmpty() || many;
        if (!callers && !chain) {
            return;
        }
        try (Field field = new Field(Dependencies.ALL)) {
            field.restart(callers ? Setup.MANY_CALLERS : Setup.BACK);
            WarmUp.namedCalls(field.get(Contender.STOCK), QUICK ? 2 : 6);
            for (Server server : field.limited(0)) {
                WarmUp.namedCalls(server, QUICK ? 2 : 14);
            }
            Results.printHeader("Work");
            Capacities capacities = new Capacities(field.get(Contender.STOCK), QUICK ? 1 : 2);
            for (QuietCaller row : quiet) {
                row.compare(field, capacities.of(row.job()), ROUNDS);
            }
            for (CpuShares row : shares) {
                row.compare(field, ROUNDS);
            }
            if (many) {
                ManyCallers.compare(field, capacities.of(ManyCallers.JOB), ROUNDS);
            }
            if (chain) {
                Chain.compare(field, capacities.of(Chain.JOB), ROUNDS);
            }
        }
    }

    /** All callers use one method, so nothing but their names tells them apart. */
    static Request call(Job job) {
        return Request.of(Route.NORMAL, job).within(DEADLINE);
    }

    static void checkOverloaded(Results results) {
        results.check(all -> all.percentServed() < 75, "Most of the flood was served, so it was no overload");
    }

    static void checkNamed(Field field) throws IOException {
        Figures.check(field.get(Contender.OURS).knows(Setup.FIRST), "Our server did not learn the callers' names");
    }
}
