package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.Runs.QUICK;
import static io.github.rpcresources.benchmarks.overload.Runs.ROUNDS;
import static io.github.rpcresources.benchmarks.overload.Runs.select;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import io.github.rpcresources.benchmarks.harness.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Admission in a Spring Boot app, beside a stock app and Netflix's limiter.
 *
 * <p>Each {@link Contender} has its own process, with Actuator, a Prometheus registry and the default observations, and
 * the same configuration for every row. Every row starts new apps in warm JVMs, so a limiter begins with nothing
 * learnt. An {@link OpenLoop} sends the same Poisson arrivals to both limiters.
 *
 * <p>A flood starts from rest, lasts 4 s and has deadlines of 250 ms. Its first moments count too. The limiters take
 * turns over three rounds, and stock gets one shorter flood. Shares are taken over all rounds together, while rates and
 * percentiles are medians. A percentile is of the calls that were served. {@link UnaryFlood}, {@link Aftermath}, {@link
 * SideFlood}, {@link ThreadFlood} and {@link HealthyTraffic} each describe their rows, and {@link AcquireBenchmark} the
 * cost of taking a slot.
 *
 * <p>For a rough look at one row, {@code quick} runs one round without the optimizing compiler, and {@code show-pool}
 * prints our limit, queue and refusals as they change:
 *
 * <pre>
 * JDK_JAVA_OPTIONS='-Dquick=true -Dshow-pool=true' benchmarks/run overload '6x on CPU'
 * </pre>
 */
public final class OverloadSuite implements Suite {
    private static final int ACQUIRE_TARGET_NANOS = 100;

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("Acquire and release")) {
            acquireAndRelease();
        }
        List<HealthyTraffic> healthy = select("No bottleneck", HealthyTraffic.ALL, HealthyTraffic::title, wanted);
        List<UnaryFlood> unary = select("Unary floods", UnaryFlood.ALL, UnaryFlood::title, wanted);
        List<SideFlood> side = select("Other floods", SideFlood.ALL, SideFlood::title, wanted);
        List<ThreadFlood> threads = threadFloods(wanted);
        boolean aftermath = wanted.test(Aftermath.TITLE);
        if (healthy.isEmpty() && unary.isEmpty() && side.isEmpty() && threads.isEmpty() && !aftermath) {
            return;
        }
        try (Field field = new Field(Dependencies.ALL)) {
            warmUp(field, side.stream().map(row -> row.low().route()).toList());
            Results.printHeader("Work");
            Capacities capacities = new Capacities(field.get(Contender.STOCK), QUICK ? 1 : 4);
            for (UnaryFlood row : unary) {
                row.compare(field, capacities.of(row.job()), ROUNDS);
            }
            if (aftermath) {
                Aftermath.compare(field, capacities.of(Aftermath.JOB));
            }
            for (SideFlood row : side) {
                row.compare(field, ROUNDS);
            }
            for (ThreadFlood row : threads) {
                row.compare(field, ROUNDS);
            }
            for (HealthyTraffic row : healthy) {
                row.compare(field, ROUNDS);
            }
        }
    }

    private static void acquireAndRelease() throws RunnerException {
        Figures.header("With nobody waiting", "Netflix, ns", "Ours, ns", "Target", "Met");
        double netflix = nanosOf("netflix", 1);
        printAgainstTarget("Acquire and release", netflix, nanosOf("slot", 1));
        printAgainstTarget("The same with the rest of a call's steps and figures", netflix, nanosOf("call", 1));
        Figures.row("Acquire and release by two threads at once", nanosOf("netflix", 2), nanosOf("slot", 2), "", "");
    }

    private static double nanosOf(String benchmark, int threads) throws RunnerException {
        return Jmh.measure(AcquireBenchmark.class, benchmark, threads).nanos();
    }

    private static void printAgainstTarget(String work, double netflix, double ours) {
        Figures.row(
                work, netflix, ours, "At most " + ACQUIRE_TARGET_NANOS, Results.verdict(ours <= ACQUIRE_TARGET_NANOS));
    }

    private static List<ThreadFlood> threadFloods(Predicate<String> wanted) {
        List<ThreadFlood> rows = new ArrayList<>(select("Few threads", ThreadFlood.ALL, ThreadFlood::title, wanted));
        if (Runtime.version().feature() < 21 && rows.removeIf(row -> row.setup().hasVirtualThreads())) {
            System.out.println("\nThe floods on virtual threads need JDK 21 or later: set JAVA_HOME.");
        }
        return rows;
    }

    private static void warmUp(Field field, List<Route> sideRoutes) throws Exception {
        field.restart(sideRoutes.contains(Route.HTTP) ? Setup.PRIORITIES_AND_HTTP : Setup.PRIORITIES);
        WarmUp.unaryCalls(field.get(Contender.STOCK), QUICK ? 2 : 10);
        for (Server server : field.limited(0)) {
            WarmUp.saturatedCpu(server, QUICK ? 2 : 6);
            WarmUp.unaryCalls(server, QUICK ? 2 : 20);
            WarmUp.saturatedCpu(server, QUICK ? 0 : 14);
        }
        for (Route route : sideRoutes) {
            WarmUp.route(field, route);
        }
    }
}
