package io.github.rpcresources.benchmarks.unary;

import static io.github.rpcresources.benchmarks.unary.Contender.OURS;
import static io.github.rpcresources.benchmarks.unary.Contender.STOCK;
import static io.github.rpcresources.benchmarks.unary.Contender.UNMEASURED;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.unary.Server.Callers;
import io.github.rpcresources.benchmarks.unary.Server.Round;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Unary calls in Spring apps, with batching on and with each executor that an app might choose instead.
 *
 * <p>Each {@link Contender} has its own process, with Boot's gRPC starters and their unshaded Netty, Actuator, a
 * Prometheus registry and the default observations. The load comes from h2load, which keeps 256 calls in flight on
 * four connections unless a row says otherwise.
 *
 * <p>Each server first takes a full load for a minute, from a cold start. That happens once, so its table is rough.
 * The contenders then take turns at rounds of 0.8 s. A figure is the median of 21 rounds for empty calls, and of seven
 * for the other rows. The suite fails unless each server handled every call, Boot observed them, and ours measured
 * and batched them.
 */
public final class UnarySuite implements Suite {
    private static final int WARM_UP_SECONDS = 60;
    private static final int CLIENT_WARM_UP_SECONDS = 45;
    private static final int ROUNDS = 7;

    private static final List<Load> LOADS = List.of(
            new Load("One call at a time", Handler.EMPTY, Callers.ONE, false),
            new Load("100 us of CPU", Handler.CPU_100_MICROS, Callers.MANY, false),
            new Load("1 ms of CPU", Handler.CPU_1_MILLI, Callers.MANY, true),
            new Load("200 handlers that sleep 20 ms", Handler.SLEEP_20_MILLIS, Callers.TWO_HUNDRED, true));

    private final Map<Contender, Server> servers = new EnumMap<>(Contender.class);

    /** @param isProbed whether the latency of empty calls beside it is measured too */
    private record Load(String title, Handler handler, Callers callers, boolean isProbed) {}

    /** Gives one figure of one server, from one round. */
    private interface Trial {
        double run(Server server) throws Exception;
    }

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        try (Closer closer = Closer.create()) {
            Figures.header(
                    "From a cold start", "Calls/s at 5 s", "At 10 s", "At 20 s", "At the end", "Nine tenths after, s");
            for (Contender contender : Contender.values()) {
                Server server = closer.register(new Server(contender));
                servers.put(contender, server);
                printColdStart(contender, server.flood(WARM_UP_SECONDS));
            }
            if (wanted.test("Empty")) {
                emptyCalls();
            }
            Figures.header("Work", "Ours", "Stock", "Work-stealing", "Direct", "Ours / stock");
            if (wanted.test("Java to Java")) {
                javaToJava();
            }
            for (Load load : LOADS) {
                if (wanted.test(load.title)) {
                    compare(
                            load.title + ", calls/s",
                            server -> server.round(load.handler, load.callers).callsPerSecond());
                    if (load.isProbed) {
                        compare(
                                "p99 of empty calls beside those, ms",
                                server -> server.p99Beside(load.handler, load.callers));
                    }
                }
            }
            for (Server server : servers.values()) {
                server.checkWiring();
            }
        }
    }

    /** Each figure is the median of three seconds, and full speed is that of the last ten. */
    private static void printColdStart(Contender contender, List<Double> rates) {
        List<Double> steady = IntStream.rangeClosed(3, rates.size())
                .mapToObj(end -> Figures.median(rates.subList(end - 3, end)))
                .toList();
        double full = Figures.median(rates.subList(rates.size() - 10, rates.size()));
        long slowSeconds = steady.stream().takeWhile(rate -> rate < full * 0.9).count();
        Figures.row(contender.title, steady.get(3), steady.get(8), steady.get(18), full, slowSeconds + 2);
    }

    private void emptyCalls() throws Exception {
        Map<Contender, List<Round>> rounds = new EnumMap<>(Contender.class);
        for (int round = -5; round < 3 * ROUNDS; round++) {
            for (Server server : servers.values()) {
                Round done = server.round(Handler.EMPTY, Callers.MANY);
                if (round >= 0) {
                    rounds.computeIfAbsent(server.contender, any -> new ArrayList<>())
                            .add(done);
                }
            }
        }
        Figures.header(
                "Empty calls, 256 in flight",
                "Calls/s",
                "Against stock",
                "Server CPU a call, us",
                "Allocated a call, B");
        double stock = median(requireNonNull(rounds.get(STOCK)), Round::callsPerSecond);
        rounds.forEach((contender, its) -> Figures.row(
                contender.title,
                median(its, Round::callsPerSecond),
                Figures.times(median(its, Round::callsPerSecond) / stock),
                median(its, round -> round.usage().cpuMicrosPerCall()),
                Math.round(median(its, round -> round.usage().bytesPerCall()))));
        List<Round> ours = requireNonNull(rounds.get(OURS));
        List<Round> unmeasured = requireNonNull(rounds.get(UNMEASURED));
        Figures.row(
                "Added by measuring",
                "",
                "",
                medianDifference(ours, unmeasured, Usage::cpuMicrosPerCall),
                Math.round(medianDifference(ours, unmeasured, Usage::bytesPerCall)));
    }

    private static double median(List<Round> rounds, ToDoubleFunction<Round> figure) {
        return Figures.median(rounds.stream().map(figure::applyAsDouble).toList());
    }

    /** Rounds that ran one after the other have the most noise in common. */
    private static double medianDifference(List<Round> these, List<Round> those, ToDoubleFunction<Usage> figure) {
        return Figures.median(IntStream.range(0, these.size())
                .mapToObj(i -> figure.applyAsDouble(these.get(i).usage())
                        - figure.applyAsDouble(those.get(i).usage()))
                .toList());
    }

    private void javaToJava() throws Exception {
        try (Closer closer = Closer.create()) {
            Map<Contender, Child> clients = new EnumMap<>(Contender.class);
            for (Server server : compared()) {
                Child client =
                        closer.register(SpringApp.launch(UnaryApp.class, Dependencies.ALL, server.contender.name()));
                clients.put(server.contender, client);
                client.ask("call", server.port(), Callers.MANY.inFlight, CLIENT_WARM_UP_SECONDS);
            }
            compare(
                    "Java to Java, calls/s",
                    server -> requireNonNull(clients.get(server.contender))
                            .askNumber("call", server.port(), Callers.MANY.inFlight, 1));
        }
    }

    private void compare(String title, Trial trial) throws Exception {
        Map<String, Callable<Double>> runs = new LinkedHashMap<>();
        compared().forEach(server -> runs.put(server.contender.title, () -> trial.run(server)));
        Figures.interleavedMedians(4, runs);
        List<Double> medians =
                List.copyOf(Figures.interleavedMedians(ROUNDS, runs).values());
        Figures.row(
                title,
                medians.get(0),
                medians.get(1),
                medians.get(2),
                medians.get(3),
                Figures.times(medians.get(0) / medians.get(1)));
    }

    private List<Server> compared() {
        return servers.values().stream()
                .filter(server -> server.contender != UNMEASURED)
                .toList();
    }
}
