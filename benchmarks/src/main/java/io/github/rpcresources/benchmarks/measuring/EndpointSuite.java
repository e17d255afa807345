package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.endpoint.RpcResourcesEndpoint;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tools.jackson.databind.ObjectMapper;

/**
 * What it costs to read the figures of many busy methods, and whether that holds up calls.
 *
 * <p>Every histogram is well filled. The reads of both sizes take turns over 15 rounds, and a figure is the median.
 */
public final class EndpointSuite implements Suite {
    private static final int ROUNDS = 15;

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        try (RpcResources fewResources = RpcResources.builder().build();
                RpcResources manyResources = RpcResources.builder().build()) {
            List<App> apps = List.of(App.of(fewResources, 500), App.of(manyResources, 5000));
            Map<String, Callable<Double>> reads = new LinkedHashMap<>();
            for (App app : apps) {
                reads.put("json " + app.count, app.json);
                reads.put("scrape " + app.count, app.scrape);
                reads.put("rival " + app.count, rivalScrape(app.count));
            }
            Figures.interleavedMedians(ROUNDS, reads);
            Map<String, Double> millis = Figures.interleavedMedians(ROUNDS, reads);

            Figures.header(
                    "Busy methods",
                    "JSON, ms",
                    "Our part of a scrape, ms",
                    "The same series in Micrometer's own meters, ms",
                    "p99.9 of counting a call, us",
                    "The same during reads");
            for (App app : apps) {
                Figures.row(
                        app.count,
                        requireNonNull(millis.get("json " + app.count)),
                        requireNonNull(millis.get("scrape " + app.count)),
                        requireNonNull(millis.get("rival " + app.count)),
                        tailMicros(app.methods, () -> {
                            Thread.sleep(2000);
                            return "";
                        }),
                        tailMicros(
                                app.methods,
                                () -> Figures.interleavedMedians(
                                        30_000 / app.count, Map.of("json", app.json, "scrape", app.scrape))));
            }
        }
    }

    /** Busy methods, and the two reads of them. Each read returns the milliseconds that it took. */
    private record App(int count, BusyMethods methods, Callable<Double> json, Callable<Double> scrape) {
        static App of(RpcResources resources, int count) {
            BusyMethods methods = new BusyMethods(resources, count);
            IntStream.range(0, count * 2000).forEach(i -> methods.callAny());
            PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            new RpcResourcesMetrics(resources).bindTo(registry);
            RpcResourcesEndpoint endpoint = new RpcResourcesEndpoint(resources);
            ObjectMapper json = new ObjectMapper();
            return new App(
                    count,
                    methods,
                    () -> millis(count, () -> json.writeValueAsString(endpoint.all())),
                    () -> millis(count, registry::scrape));
        }
    }

    /** Its histograms have as many edges as ours. With their maxima and nine counters, a method has 35 series to our 36. */
    private static Callable<Double> rivalScrape(int count) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        for (int method = 0; method < count; method++) {
            Tags tags = Tags.of("rpc.service", Calls.SERVICE, "rpc.method", "Method" + method);
            for (int counter = 0; counter < 9; counter++) {
                registry.counter("rival.resources.method.total" + counter, tags).increment(2000);
            }
            for (int edges : new int[] {13, 5}) {
                DistributionSummary.builder("rival.resources.method.values" + edges)
                        .tags(tags)
                        .serviceLevelObjectives(
                                IntStream.rangeClosed(1, edges).asDoubleStream().toArray())
                        .register(registry)
                        .record(1);
            }
        }
        return () -> millis(count, registry::scrape);
    }

    private static double millis(int methods, Callable<String> read) throws Exception {
        long start = System.nanoTime();
        String body = read.call();
        double millis = (System.nanoTime() - start) / 1e6;
        Figures.check(body.contains("Method" + (methods - 1) + "\""), "A method is missing");
        return millis;
    }

    private static double tailMicros(BusyMethods methods, Callable<?> meanwhile) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        var nanos = new org.HdrHistogram.Histogram(2);
        CompletableFuture<?> caller = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                long start = System.nanoTime();
                methods.callAny();
                nanos.recordValue(System.nanoTime() - start);
            }
        });
        meanwhile.call();
        done.set(true);
        caller.join();
        return nanos.getValueAtPercentile(99.9) / 1e3;
    }
}
