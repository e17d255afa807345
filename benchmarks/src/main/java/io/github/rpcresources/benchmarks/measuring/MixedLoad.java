package io.github.rpcresources.benchmarks.measuring;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** Loads a {@link MixedApp}, and checks its ledger and its profiles against the truth. */
final class MixedLoad {
    private static final int CALLERS = 6;
    private static final int PROFILE_SECONDS = 10;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Child app;
    private final ManagedChannel channel;
    private final String base;
    private final List<Kind> cycle = Stream.of(Kind.values())
            .flatMap(kind -> Collections.nCopies(kind.callsPerCycle, kind).stream())
            .toList();

    private MixedLoad(Child app) throws IOException {
        this.app = app;
        this.channel = Local.channel(Integer.parseInt(app.ask("grpc-port")))
                .directExecutor()
                .build();
        this.base = "http://127.0.0.1:" + app.ask("http-port");
    }

    private static Child launch(boolean followAsync) throws IOException {
        return SpringApp.launch(MixedApp.class, SpringApp.Dependencies.ALL_AND_ASYNC, Boolean.toString(followAsync));
    }

    static void measure() throws Exception {
        try (Child app = launch(true)) {
            var load = new MixedLoad(app);
            load.run();
            load.channel.shutdownNow();
        }
    }

    static void measureHops() throws Exception {
        try (Child off = launch(false);
                Child on = launch(true)) {
            Map<String, Callable<Double>> runs = new LinkedHashMap<>();
            runs.put("off", () -> off.askNumber("hop"));
            runs.put("on", () -> on.askNumber("hop"));
            Figures.interleavedMedians(15, runs);
            List<Double> nanos =
                    List.copyOf(Figures.interleavedMedians(15, runs).values());
            Figures.header("Reactor", "Not followed, ns", "Followed, ns", "Added, ns");
            Figures.row("One hop", nanos.get(0), nanos.get(1), nanos.get(1) - nanos.get(0));
        }
    }

    private void run() throws Exception {
        Calls.warmUp(app, channel, () -> Kind.EMPTY);
        app.ask("chores");
        mixed(60);
        Report before = Report.parse(app.ask("report"));
        mixed(20);
        Report after = Report.parse(app.ask("report"));
        after.since(before)
                .printShares(
                        "In a Spring app",
                        Stream.of(Kind.values()).map(kind -> kind.owner).toList());

        Figures.header("In the same app", "Ours");
        Figures.row("CPU with no name, from startup on, %", after.unexplainedPercent());
        CompletableFuture<String> profile = profile(20);
        mixed(22);
        printOwners(profile.join());
        Figures.row("Throughput while a profile runs, mixed work", Figures.times(slowdown(this::mixed)));
        Figures.row(
                "The same, for empty calls",
                Figures.times(slowdown(seconds -> Calls.closedLoop(channel, () -> Kind.EMPTY, 16, seconds))));
    }

    /** A profiled round includes starting the recording, and reading it. */
    private double slowdown(IntToDoubleFunction load) throws Exception {
        Map<String, Callable<Double>> runs = new LinkedHashMap<>();
        runs.put("alone", () -> load.applyAsDouble(PROFILE_SECONDS + 1));
        runs.put("profiled", () -> {
            CompletableFuture<String> profile = profile(PROFILE_SECONDS);
            double rate = load.applyAsDouble(PROFILE_SECONDS + 1);
            Figures.check(profile.join().contains(Calls.SERVICE), "The profile has no samples");
            return rate;
        });
        List<Double> rates = List.copyOf(Figures.interleavedMedians(5, runs).values());
        return rates.get(1) / rates.get(0);
    }

    private CompletableFuture<String> profile(int seconds) {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(base + "/actuator/rpcresourcesadmin/profile?seconds=" + seconds))
                .header("Accept", "text/plain")
                .build();
        return http.sendAsync(request, BodyHandlers.ofString()).thenApply(HttpResponse::body);
    }

    private static void printOwners(String collapsed) {
        long known = 0;
        long right = 0;
        for (String line : collapsed.lines().toList()) {
            long samples = Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
            List<String> frames = List.of(line.split(";", -1));
            for (Kind kind : Kind.values()) {
                if (frames.stream().anyMatch(kind::isIn)) {
                    known += samples;
                    right += frames.get(0).equals(kind.owner) ? samples : 0;
                }
            }
        }
        Figures.row("Samples given to the right owner", right + " of " + known);
    }

    /** Keeps more calls in flight than there are cores, and returns how many ended each second. */
    private double mixed(int seconds) {
        long start = System.nanoTime();
        AtomicInteger calls = new AtomicInteger();
        Runnable caller = () -> {
            while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(seconds)) {
                call(cycle.get(calls.getAndIncrement() % cycle.size()));
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(CALLERS)
                .toList()
                .forEach(CompletableFuture::join);
        return calls.get() / ((System.nanoTime() - start) / 1e9);
    }

    private void call(Kind kind) {
        if (kind.owner.startsWith("GET ")) {
            URI uri = URI.create(base + kind.owner.substring("GET ".length()).replace("{id}", "7"));
            int status = http.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding())
                    .join()
                    .statusCode();
            Figures.check(status == 200, "A request failed");
        } else {
            ClientCalls.blockingUnaryCall(channel, kind.method(), CallOptions.DEFAULT, Empty.getDefaultInstance());
        }
    }
}
