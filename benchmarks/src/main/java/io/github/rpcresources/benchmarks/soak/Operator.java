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
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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
            "'callers.steady.match': '" + Soak.WEIGHTED_CALLER + "', 'callers.steady.weight': 4",
            "'callers.rate-capped.calls-per-second': 1",
            "'streams.backpressure': false",
            "'streams.memory-limit': '2MB'",
            "'executor.groups.helpers.cpu-limit': 0.1");
    private static final Pattern RUNNING_CALL = Pattern.compile("\\{[^{}]*\"id\":\"(\\w+)\"[^{}]*}");

    private final Map<String, Long> counts = new ConcurrentSkipListMap<>();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String origin;

    private enum Deed {
        READ("Reads of the figures"),
        CHANGE("Changes of settings"),
        CANCEL("Calls cancelled by id"),
        CPU_PROFILE("Profiles of CPU"),
        WALL_PROFILE("Profiles of wall time"),
        LOAD_REPORT("HTTP replies with a load report"),
        OVER_CAP("HTTP requests refused by a cap");

        final String title;

        Deed(String title) {
            this.title = title;
        }
    }

    Operator(String port) {
        this.origin = "http://127.0.0.1:" + port;
        Stream.of(Deed.values()).forEach(deed -> counts.put(deed.title, 0L));
    }

    Map<String, Long> counts() {
        return counts;
    }

    private void count(Deed deed) {
        counts.merge(deed.title, 1L, Long::sum);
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
        String caller = ThreadLocalRandom.current().nextInt(20) == 0 ? Soak.CPU_CAPPED_CALLER : "visitor";
        Throwable failure = http.sendAsync(
                        request(oneOf(PAGES))
                                .header(Soak.CALLER.name(), caller)
                                .timeout(Duration.ofMillis(hurried ? 3 : 20_000))
                                .build(),
                        BodyHandlers.discarding())
                .thenAccept(this::countReply)
                .handle((response, thrown) -> thrown == null ? null : thrown.getCause())
                .join();
        Figures.check(hurried || !(failure instanceof HttpTimeoutException), "A request hung");
    }

    private void countReply(HttpResponse<Void> reply) {
        if (reply.headers().firstValue("endpoint-load-metrics").isPresent()) {
            count(Deed.LOAD_REPORT);
        }
        if (reply.statusCode() == 429) {
            count(Deed.OVER_CAP);
        }
    }

    private void read() {
        String figures = succeed(request("/actuator/" + oneOf(READS)));
        count(Deed.READ);
        // Exports are listed for seconds on end. Most are spared, or none would live to meet the stall timeout.
        boolean sparesExports = ThreadLocalRandom.current().nextInt(10) != 0;
        RUNNING_CALL
                .matcher(figures)
                .results()
                .filter(call -> !(sparesExports && call.group().contains(Soak.EXPORTS)))
                .findFirst()
                .ifPresent(call -> cancel(call.group(1)));
    }

    private void cancel(String id) {
        int status = send(request("/actuator/rpcresourcesadmin/calls/" + id).DELETE())
                .statusCode();
        Figures.check(status < 500, "A cancel failed");
        if (status < 300) {
            count(Deed.CANCEL);
        }
    }

    private void change() {
        String json = "{'settings': {" + oneOf(CHANGES) + "}, 'ttl': '1200ms'}";
        succeed(request("/actuator/rpcresourcesadmin/settings")
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(json.replace('\'', '"'))));
        count(Deed.CHANGE);
    }

    private void profile() {
        profile("cpu", Deed.CPU_PROFILE);
        profile("wall", Deed.WALL_PROFILE);
    }

    private void profile(String mode, Deed deed) {
        String profile = succeed(request("/actuator/rpcresourcesadmin/profile?seconds=2&mode=" + mode));
        Figures.check(
                profile.contains("\"mode\":\"" + mode + "\"") && profile.contains("frames"),
                "A " + mode + " profile was empty");
        count(deed);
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
