package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The generator's view of one contender's {@link OverloadedApp}. */
final class Server implements Closeable {
    /** Measured once, so that a job on a virtual thread is the same work for every contender. */
    private static final double ROUNDS_PER_MICRO = Cpu.roundsPerMicro();

    final Contender contender;
    private final Child process;
    private int grpcPort;
    private int httpPort;
    private @Nullable Server back;

    Server(Contender contender, Dependencies dependencies, List<String> jvmFlags) throws IOException {
        this.contender = contender;
        this.process = SpringApp.launch(OverloadedApp.class, dependencies, jvmFlags, contender.name());
    }

    /** Starts a new app, whose limiter has learnt nothing. */
    void restart(Setup setup) throws IOException {
        start(setup, null);
    }

    /** Starts a new app that passes each call on to the other. */
    void restartInFrontOf(Server other) throws IOException {
        start(Setup.FRONT, other);
    }

    private void start(Setup setup, @Nullable Server newBack) throws IOException {
        back = newBack;
        process.ask("start", setup, newBack == null ? 0 : newBack.grpcPort, ROUNDS_PER_MICRO);
        grpcPort = Integer.parseInt(process.ask("grpc-port"));
        httpPort = setup.hasHttp() ? Integer.parseInt(process.ask("http-port")) : 0;
    }

    /** Sends the schedule on new connections, and leaves the server at rest. */
    Outcomes run(Schedule schedule) throws IOException {
        Outcomes outcomes;
        try (BareGrpcClient grpc = new BareGrpcClient(grpcPort);
                BareHttpClient http = new BareHttpClient(httpPort)) {
            outcomes = OpenLoop.run(schedule, grpc, http);
        }
        working().process.ask("drain");
        return outcomes;
    }

    /** Like {@link #run}, for a round that counts. The system property {@code show-pool} shows our pool meanwhile. */
    Outcomes measure(Schedule schedule) throws IOException {
        if (contender != Contender.OURS || !Boolean.getBoolean("show-pool")) {
            return run(schedule);
        }
        PoolTrace trace = new PoolTrace(() -> working().process.ask("pool"));
        try {
            return run(schedule);
        } finally {
            trace.stop();
        }
    }

    /** Keeps so many calls in flight for so long, and returns how many were answered each second. */
    double closedLoop(Request request, int inFlight, double seconds) throws IOException {
        Semaphore free = new Semaphore(inFlight);
        AtomicInteger answered = new AtomicInteger();
        long start = System.nanoTime();
        try (BareGrpcClient grpc = new BareGrpcClient(grpcPort)) {
            while (System.nanoTime() - start < seconds * 1e9) {
                free.acquireUninterruptibly();
                grpc.call(request, request.deadline().toNanos(), ending -> {
                    answered.addAndGet(ending == Ending.ANSWERED ? 1 : 0);
                    free.release();
                });
                grpc.flush();
            }
            free.acquireUninterruptibly(inFlight);
        }
        return answered.get() / ((System.nanoTime() - start) / 1e9);
    }

    /** Returns the server that does the jobs. */
    private Server working() {
        return back == null ? this : back;
    }

    /** Returns whether our ledger has heard of the caller. */
    boolean knows(String caller) throws IOException {
        return Boolean.parseBoolean(process.ask("knows", caller));
    }

    /** Describes the thread that ran the last job. */
    String lastThread() throws IOException {
        return process.ask("last-thread");
    }

    double compilingSeconds() throws IOException {
        return process.compilingSeconds();
    }

    @Override
    public void close() throws IOException {
        process.close();
    }
}
