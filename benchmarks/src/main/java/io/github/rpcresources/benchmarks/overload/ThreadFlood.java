package io.github.rpcresources.benchmarks.overload;

import static io.github.rpcresources.benchmarks.overload.Request.cpu;
import static io.github.rpcresources.benchmarks.overload.Request.query;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * A flood that queues for a thread or a carrier before any limiter sees it, at three times what its bottleneck could do.
 * Every contender has the same threads.
 *
 * @param capacity how many of the flood's requests the cores or the connections could serve each second, with no overhead
 */
record ThreadFlood(String title, Setup setup, Job criticalJob, Job lowJob, double capacity) {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int CRITICAL_MILLIS = 10;
    private static final int LOW_MILLIS = 20;
    private static final int CRITICAL_PER_SECOND = 50;
    private static final double CALM_LOAD = 0.3;
    private static final double FLOOD_LOAD = 3;

    static final List<ThreadFlood> ALL = List.of(
            onCpu("gRPC on virtual threads", Setup.GRPC_ON_VIRTUAL_THREADS),
            onCpu("Tomcat on virtual threads", Setup.TOMCAT_ON_VIRTUAL_THREADS),
            onCpu("Jetty on virtual threads", Setup.JETTY_ON_VIRTUAL_THREADS),
            onCpu("An executor of 8, on CPU", Setup.SMALL_EXECUTOR),
            new ThreadFlood(
                    "An executor of 8, on a resource of 4",
                    Setup.SMALL_EXECUTOR,
                    query(CRITICAL_MILLIS),
                    query(LOW_MILLIS),
                    Setup.SMALL_EXECUTOR.connections() * 1e3 / LOW_MILLIS));

    private static ThreadFlood onCpu(String title, Setup setup) {
        return new ThreadFlood(title, setup, cpu(CRITICAL_MILLIS), cpu(LOW_MILLIS), CORES * 1e3 / LOW_MILLIS);
    }

    void compare(Field usual, int rounds) throws IOException, InterruptedException, ExecutionException {
        if (setup == Setup.JETTY_ON_VIRTUAL_THREADS) {
            try (Field onJetty = new Field(Dependencies.ALL_ON_JETTY)) {
                compareOn(onJetty, rounds);
            }
        } else {
            compareOn(usual, rounds);
        }
    }

    private void compareOn(Field field, int rounds) throws IOException, InterruptedException, ExecutionException {
        Traffic traffic = new Flood(
                        Request.of(setup.hasHttp() ? Route.CRITICAL_HTTP : Route.CRITICAL, criticalJob),
                        CRITICAL_PER_SECOND,
                        Request.of(setup.hasHttp() ? Route.HTTP : Route.LOW, lowJob),
                        CALM_LOAD * capacity,
                        FLOOD_LOAD * capacity)
                .traffic();
        field.restart(setup);
        WarmUp.run(field.get(Contender.STOCK), traffic, 2);
        for (Server server : field.limited(0)) {
            WarmUp.run(server, traffic, Runs.QUICK ? 2 : 30);
        }
        field.restart(setup);
        Results results = traffic.run(title, field, rounds);
        results.check(all -> all.others().percentServed() < 75, "Most of the flood was served, so it was no overload");
        String expected = setup.hasVirtualThreads() ? "VirtualThread" : GrpcExecutor.THREAD_NAME;
        field.inTurn(Server::lastThread)
                .forEach((contender, thread) ->
                        Figures.check(thread.contains(expected), title + ", " + contender.title + " ran on " + thread));

        results.pooled("Critical calls served, %", all -> all.critical().percentServed())
                .printAtLeast(99);
        results.median("Their p99, ms", all -> all.critical().latencyMillis(99)).print();
        results.median("Goodput/s", Outcomes::goodput).print();
    }
}
