package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/** Has the JIT compile every path of a call, refusals included, in an app that is then thrown away. */
final class WarmUp {
    private static final double PASS_SECONDS = 2;
    private static final double QUIET_COMPILING_SECONDS = 0.3;

    /** It can be refused at a rate that leaves CPU free for the compilers. */
    private static final Job JOB =
            Job.newBuilder().setCpuMicros(20).setQueryMicros(3000).build();

    private static final Job COMPUTING_JOB = Job.newBuilder().setCpuMicros(2000).build();

    private WarmUp() {}

    /** A saturated CPU takes paths of its own, through the limiters and through the event loop that it starves. */
    static void saturatedCpu(Server server, double maxSeconds) throws IOException {
        Request critical = Request.of(Route.CRITICAL, COMPUTING_JOB);
        run(server, new Flood(critical, Request.of(Route.LOW, COMPUTING_JOB), 500, 3000).traffic(), maxSeconds);
    }

    static void unaryCalls(Server server, double maxSeconds) throws IOException {
        run(
                server,
                new Flood(Request.of(Route.CRITICAL, JOB), Request.of(Route.LOW, JOB), 1500, 6000).traffic(),
                maxSeconds);
    }

    /** Like {@link #unaryCalls}, from a few callers. */
    static void namedCalls(Server server, double maxSeconds) throws IOException {
        Function<Random, Request> calls =
                random -> Request.of(Route.NORMAL, JOB).from("warm-up-" + random.nextInt(4));
        Traffic traffic = new Traffic(
                seconds -> new Schedule().poisson(1500, 0, seconds, calls),
                seconds -> new Schedule().poisson(6000, 0, seconds, calls));
        run(server, traffic, maxSeconds);
    }

    /** Ends early once the compilers are nearly idle. */
    static void run(Server server, Traffic traffic, double maxSeconds) throws IOException {
        for (double seconds = 0; seconds < maxSeconds; seconds += PASS_SECONDS) {
            double compiling = server.compilingSeconds();
            server.closedLoop(Request.of(Route.LOW, Job.getDefaultInstance()), 16, PASS_SECONDS / 4);
            boolean flooded = server.contender != Contender.STOCK;
            server.run((flooded ? traffic.flood() : traffic.calm()).apply(PASS_SECONDS * 3 / 4));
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
