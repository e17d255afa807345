package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.concurrent.ExecutionException;

/** Has the JIT compile every path of a call, refusals included, in an app that is then thrown away. */
final class WarmUp {
    private static final double PASS_SECONDS = 2;
    private static final double QUIET_COMPILING_SECONDS = 0.3;

    /** It can be refused at a rate that leaves CPU free for the compilers. */
    private static final Job JOB =
            Job.newBuilder().setCpuMicros(20).setQueryMicros(3000).build();

    private WarmUp() {}

    /** Ends early once the compilers are nearly idle. */
    static void unaryCalls(Server server, double maxSeconds) throws IOException {
        Flood flood = new Flood(Request.of(Route.CRITICAL, JOB), Request.of(Route.LOW, JOB), 1500, 6000);
        for (double seconds = 0; seconds < maxSeconds; seconds += PASS_SECONDS) {
            double compiling = server.compilingSeconds();
            server.closedLoop(Request.of(Route.LOW, Job.getDefaultInstance()), 16, PASS_SECONDS / 4);
            boolean flooded = server.contender != Contender.STOCK;
            server.run(flood.schedule(flooded ? flood.floodPerSecond() : flood.calmPerSecond(), PASS_SECONDS * 3 / 4));
            if (server.compilingSeconds() - compiling < QUIET_COMPILING_SECONDS) {
                return;
            }
        }
    }

    /** The floods on the other routes are of few requests, so their paths need only be past the interpreter. */
    static void route(Field field, Route route) throws InterruptedException, ExecutionException {
        Schedule schedule = new Schedule().poisson(200, 0, PASS_SECONDS, Request.of(route, Job.getDefaultInstance()));
        var unused = field.atOnce(server -> server.run(schedule));
    }
}
