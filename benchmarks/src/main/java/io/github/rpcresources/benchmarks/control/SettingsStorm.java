package io.github.rpcresources.benchmarks.control;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.grpc.Channel;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Changes settings over HTTP, again and again, during a flood of calls, tasks and streams. */
final class SettingsStorm {
    private static final int CHANGES = 1000;
    private static final List<String> OTHER_CHANGES = List.of(
            "'slots.limit': 'adaptive'",
            "'slots.limit': 'unlimited'",
            "'slots.enforce': false",
            "'slots.enforce': true",
            "'slots.queue-capacity': 8",
            "'slots.queue-capacity': 1000",
            "'slots.pace-streams': true, 'slots.fair-share': true",
            "'slots.pace-streams': false, 'slots.fair-share': false",
            "'batching.enabled': true",
            "'batching.enabled': false",
            "'methods.brief.match': 'benchmarks.Work/Brief', 'methods.brief.limit': 2, 'methods.brief.priority': 'low'",
            "'methods.brief.match': 'benchmarks.Work/Brief', 'methods.brief.limit': '', 'methods.brief.priority': 'high'",
            "'executor.groups.chores.cpu-limit': 0.05, 'executor.groups.chores.priority': 'background'",
            "'executor.groups.chores.cpu-limit': 'unlimited', 'executor.groups.chores.priority': 'high'");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Child app;
    private final Channel channel;
    private final URI settings;
    private final List<Double> readMillis = new ArrayList<>();
    private volatile boolean flooding = true;

    SettingsStorm(Child app, Channel channel) throws IOException {
        this.app = app;
        this.channel = channel;
        this.settings = URI.create("http://127.0.0.1:" + app.ask("http-port") + "/actuator/rpcresourcesadmin/settings");
    }

    void run() throws Exception {
        Calls.warmUp(app, channel, () -> ControlledApp.BRIEF);
        // A monitored app has served Actuator before, so starting Spring MVC is no part of a change.
        http.send(HttpRequest.newBuilder(settings.resolve("../health")).build(), BodyHandlers.discarding());
        var streams = new EchoStreams(channel);

        ExecutorService load = Executors.newCachedThreadPool();
        load.execute(() -> streams.runWhile(() -> flooding));
        load.execute(() -> streams.runWhile(() -> flooding));
        load.execute(() -> {
            while (flooding) {
                Calls.closedLoop(channel, () -> ControlledApp.BRIEF, 16, 1);
            }
        });
        List<Double> millis;
        try {
            Thread.sleep(15_000);
            millis = changeOften();
        } finally {
            flooding = false;
            load.shutdown();
        }
        Figures.check(load.awaitTermination(90, TimeUnit.SECONDS), "A call hung");
        Thread.sleep(2000);

        List<Double> later = millis.subList(1, CHANGES).stream().sorted().toList();
        Figures.header(CHANGES + " changes during a flood", "Ours");
        Figures.row("From request to answer, the first, ms", millis.get(0));
        Figures.row("The others: median, ms", Figures.median(later));
        Figures.row("p99, ms", later.get(later.size() * 99 / 100));
        Figures.row("Longest, ms", later.get(later.size() - 1));
        Figures.row("Over 100 ms", millis.stream().filter(each -> each > 100).count());
        Figures.row(
                "A request that changes nothing: median; longest, ms",
                Figures.format(Figures.median(readMillis)) + "; " + Figures.format(Collections.max(readMillis)));
        Figures.row("Messages lost or out of order", streams.lost + " of " + streams.sent);
        Figures.row("Slots in use, waiters and tasks owed, afterwards", app.ask("left"));
    }

    private List<Double> changeOften() throws Exception {
        var random = new Random(1);
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < CHANGES; i++) {
            int limit = 1 + random.nextInt(12);
            boolean ofTheLimit = random.nextInt(3) == 0;
            millis.add(post(
                    ofTheLimit ? "'slots.limit': " + limit : OTHER_CHANGES.get(random.nextInt(OTHER_CHANGES.size()))));
            Figures.check(
                    !ofTheLimit || app.ask("limit").equals(Integer.toString(limit)),
                    "The answer came before the change");
            if (i % 5 == 0) {
                readMillis.add(timed(HttpRequest.newBuilder(settings).build()));
            }
            Thread.sleep(10);
        }
        return millis;
    }

    private double post(String values) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(settings)
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(("{'settings': {" + values + "}}").replace('\'', '"')))
                .build();
        return timed(request);
    }

    private double timed(HttpRequest request) throws Exception {
        long start = System.nanoTime();
        HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
        Figures.check(response.statusCode() == 200, response.body());
        return (System.nanoTime() - start) / 1e6;
    }
}
