package io.github.rpcresources.benchmarks.soak;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.benchmarks.harness.Figures;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Uses a server over HTTP: as its visitors, its monitoring, and an operator who keeps changing things and taking profiles. */
final class Operator {
    private static final List<String> PAGES = List.of("/plain/7", "/reactive", "/events", "/missing");
    private static final List<String> READS = List.of("prometheus", "rpcresources", "rpcresources/history");
    private static final List<String> CHANGES = List.of(
            "'slots.limit': 3",
            "'slots.limit': 'unlimited'",
            "'slots.enforce': false",
            "'slots.fair-share': false, 'slots.pace-streams': false",
            "'batching.enabled': false",
            "'routes.plain.match': '/plain/*', 'routes.plain.limit': 1",
            "'methods.upload.match': 'benchmarks.Work/Upload', 'methods.upload.limit': 1, 'methods.upload.max-cpu': '2ms'",
            "'callers.steady.match': 'caller-0', 'callers.steady.weight': 4",
            "'executor.groups.helpers.cpu-limit': 0.1");
    private static final Pattern CALL_ID = Pattern.compile("\"id\":\"(\\w+)\"");

    final LongAdder reads = new LongAdder();
    final LongAdder changes = new LongAdder();
    final LongAdder profiles = new LongAdder();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String origin;

    Operator(String port) {
        this.origin = "http://127.0.0.1:" + port;
    }

    /** The result fails if the server refused or dropped anything that it should have done. */
    CompletableFuture<?> workFor(int seconds) {
        return CompletableFuture.allOf(
                repeat(seconds, 20, this::visit),
                repeat(seconds, 20, this::visit),
                repeat(seconds, 200, this::read),
                repeat(seconds, 500, this::change),
                repeat(seconds, 15_000, this::profile));
    }

    private static CompletableFuture<?> repeat(int seconds, int pauseMillis, Runnable step) {
        long start = System.nanoTime();
        Runnable loop = () -> {
            while (System.nanoTime() - start
                    < TimeUnit.SECONDS.toNanos(seconds) - TimeUnit.MILLISECONDS.toNanos(pauseMillis)) {
                step.run();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
            }
        };
        return CompletableFuture.runAsync(loop, task -> new Thread(task).start());
    }

    /** Handlers throw and requests are refused, and one visitor in ten leaves early. Only a hang is wrong. */
    private void visit() {
        boolean hurried = ThreadLocalRandom.current().nextInt(10) == 0;
        Throwable failure = http.sendAsync(
                        request(oneOf(PAGES))
                                .header("x-caller", "visitor")
                                .timeout(Duration.ofMillis(hurried ? 3 : 20_000))
                                .build(),
                        BodyHandlers.discarding())
                .handle((response, thrown) -> thrown == null ? null : thrown.getCause())
                .join();
        Figures.check(hurried || !(failure instanceof HttpTimeoutException), "A request hung");
    }

    private void read() {
        Matcher running = CALL_ID.matcher(succeed(request("/actuator/" + oneOf(READS))));
        reads.increment();
        if (running.find()) {
            int status = send(request("/actuator/rpcresourcesadmin/calls/" + running.group(1))
                            .DELETE())
                    .statusCode();
            Figures.check(status < 500, "A cancel failed");
        }
    }

    private void change() {
        String json = "{'settings': {" + oneOf(CHANGES) + "}, 'ttl': '1200ms'}";
        succeed(request("/actuator/rpcresourcesadmin/settings")
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(json.replace('\'', '"'))));
        changes.increment();
    }

    private void profile() {
        Figures.check(
                succeed(request("/actuator/rpcresourcesadmin/profile?seconds=2"))
                        .contains("frames"),
                "A profile was empty");
        profiles.increment();
    }

    private static String oneOf(List<String> choices) {
        return choices.get(ThreadLocalRandom.current().nextInt(choices.size()));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(origin + path)).timeout(Duration.ofSeconds(60));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    @CanIgnoreReturnValue
    private String succeed(HttpRequest.Builder request) {
        HttpResponse<String> response = send(request);
        Figures.check(
                response.statusCode() == 200,
                response.uri() + " gave " + response.statusCode() + ": " + response.body());
        return response.body();
    }
}
