package io.github.rpcresources.benchmarks.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** How closely a tenant is held to a cap of 0.3 cores, and how well Prometheus knows what each has used. */
final class Tenants {
    private static final double CAP = 0.3;
    private static final int SECONDS = 20;

    /** Calls a second for each replica. Together they ask for a whole core. */
    private static final List<Double> SKEWED = List.of(140.0, 40.0, 20.0);

    private static final List<String> PROPERTIES = List.of(
            "rpc-resources.cpu.caller-header=x-tenant",
            "rpc-resources.callers.free.match=acme",
            "rpc-resources.callers.free.cpu-limit=" + CAP);

    private final Fleet fleet;
    private final List<ManagedChannel> channels;

    /** Something that is done to Redis. */
    private interface Step {
        void run() throws IOException;
    }

    private Tenants(Fleet fleet) throws IOException {
        this.fleet = fleet;
        fleet.warmUp(ReplicaService.PING);
        this.channels = fleet.ports().stream()
                .<ManagedChannel>map(port -> Local.channel(port).build())
                .toList();
    }

    static void run(Predicate<String> wanted) throws Exception {
        if (Stream.of("one process", "virtual cap", "redis").anyMatch(wanted)) {
            Figures.header(
                    "A cap of 0.3 cores, for 20 s",
                    "Cores by the handlers' clocks",
                    "Off by",
                    "Other failures",
                    "Median and p99 of its calls, ms");
        }
        if (wanted.test("one process")) {
            withFleet(1, List.of(), tenants -> tenants.flood("One process", List.of(200.0), () -> {}, () -> {}));
        }
        if (wanted.test("virtual cap") && Runtime.version().feature() >= 21) {
            withFleet(1, List.of(Fleet.VIRTUAL_THREADS), tenants -> {
                tenants.fleet.askAll("calibrate");
                tenants.flood("One process, on virtual threads", List.of(200.0), () -> {}, () -> {});
            });
        }
        if (wanted.test("redis")) {
            try (var redis = Daemon.redis()) {
                withFleet(3, List.of("benchmark.redis-port=" + redis.port), tenants -> {
                    tenants.flood("Three, with traffic of 7:2:1", SKEWED, () -> {}, () -> {});
                    tenants.flood("Redis is frozen", SKEWED, () -> redis.signal("STOP"), () -> redis.signal("CONT"));
                    tenants.flood("Redis is killed", SKEWED, redis::kill, redis::restart);
                    tenants.flood("Redis is back, and empty", SKEWED, () -> {}, () -> {});
                });
            }
        }
        if (wanted.test("prometheus")) {
            withFleet(
                    3,
                    List.of(
                            "spring.main.web-application-type=servlet",
                            "management.endpoints.web.exposure.include=prometheus",
                            "rpc-resources.metrics.callers=50"),
                    Tenants::bill);
        }
    }

    private interface Trial {
        void run(Tenants tenants) throws Exception;
    }

    private static void withFleet(int size, List<String> properties, Trial trial) throws Exception {
        try (var fleet = new Fleet(
                size, Stream.concat(PROPERTIES.stream(), properties.stream()).toArray(String[]::new))) {
            var tenants = new Tenants(fleet);
            try {
                trial.run(tenants);
            } finally {
                tenants.channels.forEach(ManagedChannel::shutdownNow);
            }
        }
    }

    private List<CallLog> call(String tenant, List<Double> rates) {
        return IntStream.range(0, rates.size())
                .mapToObj(i -> new CallLog(channels.get(i), ReplicaService.COMPUTE, rates.get(i), tenant))
                .toList();
    }

    private double cpuSecondsOf(String tenant) throws IOException {
        return fleet.askAll("tenant-cpu", tenant).stream()
                        .mapToDouble(Double::parseDouble)
                        .sum()
                / 1e9;
    }

    private void flood(String title, List<Double> rates, Step before, Step after) throws IOException {
        List<CallLog> logs = call("acme", rates);
        CallLog first = logs.get(0);
        first.runUntil(10);
        before.run();
        double from = first.seconds();
        double cpuBefore = cpuSecondsOf("acme");
        first.runUntil(from + SECONDS);
        double cores = (cpuSecondsOf("acme") - cpuBefore) / (first.seconds() - from);
        Figures.check(
                fleet.get(0).ask("advice").contains("last share") == title.matches("Redis is (frozen|killed)"),
                "The advice about the store is wrong");
        after.run();
        logs.forEach(CallLog::close);
        var calls = new CallLog.Stretch(logs.stream()
                .flatMap(log -> log.between(from, from + SECONDS).calls().stream())
                .toList());
        Figures.row(
                title,
                cores,
                offBy(cores, CAP),
                calls.calls().stream()
                        .filter(call -> call.code() != Status.Code.OK && call.code() != Status.Code.RESOURCE_EXHAUSTED)
                        .count(),
                Figures.format(calls.millisAt(0.5)) + ", " + Figures.format(calls.millisAt(0.99)));
    }

    private void bill() throws IOException, InterruptedException {
        Map<String, List<Double>> rates = new TreeMap<>(Map.of(
                "acme",
                List.of(20.0, 10.0, 5.0),
                "globex",
                List.of(5.0, 30.0, 15.0),
                "initech",
                List.of(3.0, 3.0, 3.0)));
        List<CallLog> warming = call("warm-up", List.of(40.0, 40.0, 40.0));
        warming.get(0).runUntil(10);
        warming.forEach(CallLog::close);
        try (var prometheus = Daemon.prometheus(fleet.askAll("http-port"))) {
            List<CallLog> logs = new ArrayList<>();
            rates.forEach((tenant, each) -> logs.addAll(call(tenant, each)));
            logs.get(0).runUntil(SECONDS + 10);
            logs.forEach(CallLog::close);
            Thread.sleep(3000);
            Figures.header("Tenant", "CPU seconds by its handlers' clocks", "Summed in Prometheus", "Off by");
            for (String tenant : rates.keySet()) {
                double own = cpuSecondsOf(tenant);
                double summed =
                        query(prometheus, "sum(rpc_resources_caller_cpu_seconds_total{caller='" + tenant + "'})");
                Figures.row(tenant, own, summed, offBy(summed, own));
            }
        }
    }

    private static double query(Daemon prometheus, String query) throws IOException {
        URI uri = URI.create(
                "http://127.0.0.1:" + prometheus.port + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        try (InputStream answer = uri.toURL().openStream()) {
            return Double.parseDouble(new JsonMapper()
                    .readTree(answer)
                    .at("/data/result/0/value/1")
                    .asString());
        }
    }

    private static String offBy(double measured, double due) {
        return String.format(Locale.ROOT, "%+.1f%%", 100 * (measured / due - 1));
    }
}
