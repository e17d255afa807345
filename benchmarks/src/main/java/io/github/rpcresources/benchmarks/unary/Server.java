package io.github.rpcresources.benchmarks.unary;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A contender's server, and the loads that h2load puts on it. */
final class Server implements Closeable {
    /** How many calls are in flight. */
    enum Callers {
        ONE(1, 1),
        TWO_HUNDRED(4, 50),
        MANY(4, 64);

        final int inFlight;
        final String options;

        Callers(int connections, int streams) {
            this.inFlight = connections * streams;
            this.options = "--clients=" + connections + " --max-concurrent-streams=" + streams;
        }
    }

    /** One round, as the client and the server each saw it. */
    record Round(double callsPerSecond, Usage usage) {}

    private static final double ROUND_SECONDS = 0.8;

    final Contender contender;
    private final Child app;

    /** The latest rate of each load, which sizes its next round. */
    private final Map<List<Object>, Double> rates = new HashMap<>();

    /** Starts the app, and does not wait for it. */
    Server(Contender contender) throws IOException {
        this.contender = contender;
        this.app = SpringApp.launch(UnaryApp.class, Dependencies.ALL, contender.name());
    }

    int port() throws IOException {
        return Integer.parseInt(app.ask("port"));
    }

    Usage usage() throws IOException {
        return Usage.parse(app.ask("usage"));
    }

    double compilingSeconds() throws IOException {
        return app.compilingSeconds();
    }

    /** Keeps up a full load of empty calls, and returns the rate of each second. */
    List<Double> flood(int seconds) throws IOException, InterruptedException {
        List<Double> bySecond = new ArrayList<>();
        try (var load = new H2load(
                port(), Handler.EMPTY, Callers.MANY.options + " --duration=" + (seconds * 1000 + 200) + "ms")) {
            Usage before = usage();
            long start = System.nanoTime();
            while (bySecond.size() < seconds) {
                Thread.sleep(Math.max(0, (bySecond.size() + 1) * 1000L - (System.nanoTime() - start) / 1_000_000));
                Usage now = usage();
                bySecond.add(now.since(before).callsPerSecond());
                before = now;
            }
            load.await();
        }
        return bySecond;
    }

    /** Returns how many calls should last that long, going by the latest round. */
    private long callsFor(double seconds, Handler handler, Callers callers) {
        return Math.max(callers.inFlight, (long) (seconds * rates.getOrDefault(List.of(handler, callers), 0.0)));
    }

    Round round(Handler handler, Callers callers) throws IOException {
        long calls = callsFor(ROUND_SECONDS, handler, callers);
        int port = port();
        Usage before = usage();
        try (var load = new H2load(port, handler, callers.options + " --requests=" + calls)) {
            H2load.Result result = load.await();
            Usage used = usage().since(before);
            // h2load takes any gRPC status for a success.
            Figures.check(result.calls() == calls && used.calls() == calls, contender + " did not serve every call");
            rates.put(List.of(handler, callers), result.callsPerSecond());
            return new Round(result.callsPerSecond(), used);
        }
    }

    /** Returns the p99 in milliseconds of 1,000 empty calls a second, beside a load of which rounds have been run. */
    double p99Beside(Handler handler, Callers callers) throws IOException {
        Path log = Files.createTempFile("latencies", ".tsv");
        long calls = callsFor(1.5, handler, callers);
        int port = port();
        try (var load = new H2load(port, handler, callers.options + " --requests=" + calls);
                var cheap = new H2load(
                        port,
                        Handler.EMPTY,
                        "--clients=10 --max-concurrent-streams=100 --rps=100 --requests=1200 --log-file=" + log)) {
            cheap.await();
            load.await();
            List<Long> micros = Files.readAllLines(log).stream()
                    .map(line -> Long.parseLong(line.split("\t", -1)[2]))
                    .sorted()
                    .toList();
            return micros.get(micros.size() * 99 / 100) / 1e3;
        } finally {
            Files.delete(log);
        }
    }

    /** Fails unless Boot observed the calls, and ours measured and batched them, since broken wiring would read as speed. */
    void checkWiring() throws IOException {
        long calls = usage().calls();
        Figures.check(app.askNumber("observed") >= calls * 0.99, contender + " was not observed");
        if (contender == Contender.OURS) {
            Figures.check(app.askNumber("measured") >= calls, "The calls were not measured");
            Figures.check(app.askNumber("batched") >= calls, "The calls were not batched");
        }
    }

    @Override
    public void close() throws IOException {
        app.close();
    }
}
