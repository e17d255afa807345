package io.github.rpcresources.benchmarks.measuring;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.endpoint.RpcResourcesEndpoint;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.internal.Engine;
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

/** What it costs to read the figures of many busy methods, and whether that holds up calls. */
public final class EndpointSuite implements Suite {
    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Figures.header(
                "Busy methods",
                "JSON, ms",
                "Our part of a scrape, ms",
                "p99.9 of billing a call, us",
                "The same during reads");
        for (int methods : new int[] {500, 5000}) {
            if (wanted.test(methods + " methods")) {
                try (RpcResources resources = RpcResources.builder().build()) {
                    measure(resources, methods);
                }
            }
        }
    }

    private static void measure(RpcResources resources, int count) throws Exception {
        BusyMethods methods = new BusyMethods(Engine.of(resources), count);
        IntStream.range(0, count * 2000).forEach(i -> methods.callAny());
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new RpcResourcesMetrics(resources).bindTo(registry);
        RpcResourcesEndpoint endpoint = new RpcResourcesEndpoint(resources);
        ObjectMapper json = new ObjectMapper();
        Map<String, Callable<Double>> reads = new LinkedHashMap<>();
        reads.put("json", () -> millis(count, () -> json.writeValueAsString(endpoint.all())));
        reads.put("scrape", () -> millis(count, registry::scrape));

        Figures.interleavedMedians(40_000 / count, reads);
        List<Double> millis = List.copyOf(Figures.interleavedMedians(11, reads).values());
        double alone = tailMicros(methods, () -> {
            Thread.sleep(2000);
            return "";
        });
        double duringReads = tailMicros(methods, () -> Figures.interleavedMedians(10_000 / count, reads));
        Figures.row(count, millis.get(0), millis.get(1), alone, duringReads);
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
