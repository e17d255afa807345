package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.FairnessSuite.call;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * Two callers flood one method, with calls of 1 ms and of 20 ms. The second asks for four times the CPU of the first,
 * so neither serving in order of arrival nor in turns comes near their shares. Either alone would fill the cores.
 */
record CpuShares(String title, Setup setup, double cheapPercent) {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final Request CHEAP = call(Request.cpu(1)).from(Setup.FIRST);
    private static final Request COSTLY = call(Request.cpu(20)).from(Setup.SECOND);
    private static final double CALM_LOAD = 0.25;
    private static final double CHEAP_LOAD = 1.25;
    private static final double COSTLY_LOAD = 5;

    static final List<CpuShares> ALL = List.of(
            new CpuShares("Callers of 1 ms and 20 ms, equal weights", Setup.TWO_CALLERS, 50),
            new CpuShares("Callers of 1 ms and 20 ms, weights 3 and 1", Setup.TWO_WEIGHTED_CALLERS, 75));

    void compare(Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        field.restart(setup);
        Results results = new Traffic(
                        seconds -> schedule(CALM_LOAD, CALM_LOAD, seconds),
                        seconds -> schedule(CHEAP_LOAD, COSTLY_LOAD, seconds))
                .run(title, field, rounds);
        results.check(all -> cores(all) < 1.2 * CORES, "More CPU was served than the machine has");
        FairnessSuite.checkNamed(field);

        results.pooled(
                        "The first one's part of the served CPU, %",
                        all -> 100 * all.from(Setup.FIRST).servedCpuSeconds() / all.servedCpuSeconds())
                .printWithin(5, cheapPercent);
        Results.Line served = results.median("Served CPU, cores", CpuShares::cores);
        if (setup == Setup.TWO_CALLERS) {
            served.printAtLeastNetflix(0.95);
        } else {
            served.print();
        }
    }

    private static double cores(Outcomes all) {
        return all.servedCpuSeconds() / all.seconds();
    }

    /** A load of 1 is as much CPU as the machine has. */
    private static Schedule schedule(double cheapLoad, double costlyLoad, double seconds) {
        return new Schedule()
                .poisson(cheapLoad * CORES * 1e6 / CHEAP.job().getCpuMicros(), 0, seconds, CHEAP)
                .poisson(costlyLoad * CORES * 1e6 / COSTLY.job().getCpuMicros(), 0, seconds, COSTLY);
    }
}
